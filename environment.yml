# conda env create -f environment.yml, then: conda activate classification-course
name: classification-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - hypothesis
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - matplotlib-base>=3.9
  - nbval>=0.11
  - numpy>=2.0
  - pandas>=2.2
  - pytest>=9,<10
  - scikit-learn>=1.6
  - scipy>=1.13
  - statsmodels>=0.14.4
  - pip
  - pip:
      # This project, with the grader's own libraries and the development tools.
      - --editable .[book,dev,dask]
