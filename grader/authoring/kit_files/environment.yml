name: classification
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - matplotlib-base>=3.9
  - numpy>=2.0
  - pandas>=2.2
  - scikit-learn>=1.6
  - scipy>=1.13
  - statsmodels>=0.14.4
