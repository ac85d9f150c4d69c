"""Ways in which people write cells. Each style is a few cells, which leave a value in `result`."""

BESIDE = {
    "my_helpers.py": b"RATE = 3\ndef triple(x):\n    return RATE * x\n",
    "tools/__init__.py": b"from .shapes import area\n",
    "tools/shapes.py": b"def area(a, b):\n    return a * b\n",
    "src/loose.py": b"NAME = 'loose'\n",
    "colorsys.py": b"SHADOW = True\n",  # the standard library wins
    "tabulate.py": b"SHADOW = True\n",  # and an installed package would not
    "latin.py": "# coding: latin-1\r\nNAME = 'Zoé'\r\n".encode("latin-1"),
    "script.py": b"import sys\nfrom_script = (__name__, sys.argv[1:])\n",
    "mine.csv": b"a,b\n1,2\n3,4\n",
    "data/extra.csv": b"c\n5\n",
    "my notes/données.txt": "é".encode(),
    "course_utils/data/Mine.csv": b"d\n6\n",
}
PD, NP = "import pandas as pd", "import numpy as np"
PLT = "import matplotlib.pyplot as plt"

MAGICS = {
    "time": ["%%time\nresult = 1"],
    "time over an indented body": ["%%time\n    a = 1\n    result = a + 1"],
    "time after blank lines": ["\n\n%%time\n\nresult = 1"],
    "time with a magic inside": ["%%time\n%matplotlib inline\nresult = 1"],
    "time with windows line ends": ["%%time\r\n  a = 1\r\n  result = a\r\n"],
    "time then capture": ["%%time\n%%capture\nresult = 1"],
    "capture then time": ["%%capture\n%%time\n  result = 1"],
    "capture then writefile": ["%%capture\n%%writefile w.txt\nhi", "result = open('w.txt').read()"],
    "capture by name": ["%%capture out\nprint('hi')", "out.show()\nresult = out.stdout"],
    "capture with options": ["%%capture --no-stderr out\nx = 1", "result = x, out.stdout"],
    "line time": ["%time result = 2"],
    "line time assigned": ["result = %time 1 + 1"],
    "line time in a loop": ["for i in range(3):\n    %time result = i"],
    "line time alone": ["%time\nresult = 1"],
    "line time alone in a block": ["result = 1\nif result:\n    %time"],
    "timeit forgets": ["result = 1", "%%timeit -n1 -r1\nresult = 2"],
    "timeit with a setup": ["%%timeit -n1 -r1 a = [1]\n    a[0]", "result = 'a' in dir()"],
    "timeit's result": ["t = %timeit -o -q -n1 -r1 sum([1])", "result = t.average >= 0"],
    "timeit of a local": ["def f(x):\n    %timeit -n1 -r1 x + 1\n    return x", "result = f(1)"],
    "prun": ["%%prun -q\nresult = 1", "%prun -q sum([1])"],
    "autosave": ["%autosave 60", "result = 1"],
    "pwd": ["pwd", "here = %pwd", "import os\nresult = here == os.getcwd()"],
    "bare commands": ["ls", "ls -l", "who", "whos", "history", "env", "result = 1"],
    "bare time": ["time result = 3"],
    "bare matplotlib": ["matplotlib inline", "result = 1"],
    "a variable named as a magic": ["ls = [1]", "ls .append(2)", "result = ls"],
    "a magic's name updated": ["cd = 5", "cd -= 1", "cd = cd * 2", "result = cd"],
    "cd": ["%cd data", "result = open('extra.csv').read()"],
    "bare cd": ["cd data", "cd ..", "result = open('mine.csv').read()"],
    "cd to nowhere": ["%cd /content/drive/MyDrive", "result = open('mine.csv').read()"],
    "mkdir": ["!mkdir -p out/a", "open('out/a/f', 'w').close()\nresult = 1"],
    "bare mkdir": ["mkdir out", "import os\nresult = os.path.isdir('out')"],
    "mkdir of a variable": ["d = 'o'\n!mkdir {d}", "import os\nresult = os.path.isdir(d)"],
    "env": ["%env LEVEL=3", "import os\nresult = os.environ['LEVEL']"],
    "shell": ["!echo it\\'s\nresult = 1", "lines = !true\nresult = list(lines), lines.s"],
    "help": ["len?", "?len", "%pinfo len", "result = 1"],
    "settings": ["%precision 3\n%precision\n%xmode Minimal\n%pdb off\nresult = 1"],
    "config": ["%config InlineBackend.figure_format = 'retina'\nresult = 1"],
    "other markup": ["%%html\n<b>a</b>", "%%latex\n$x$", "%%markdown\n# a", "%%js\n1", "result=1"],
    "who_ls": ["an_int = 1", "result = %who_ls int"],
    "xdel": ["a = 1", "%xdel a", "result = 'a' in dir()"],
    "magics by call": ["get_ipython().run_line_magic('matplotlib', 'inline')\nresult = 1"],
    "cell magic by call": ["get_ipython().run_cell_magic('time', '', 'result = 4')"],
    "a magic of their own": [
        "from IPython.core.magic import register_line_magic\n"
        "@register_line_magic\ndef shout(line):\n    return line.upper()",
        "result = %shout hi",
    ],
    "an unknown magic": ["%nonsense", "result = 1"],
    "a magic inside a string": ["%pwd\nresult = '''\nls here\n%time x\n'''"],
    "pylab": ["%pylab inline", "result = float(sqrt(4))"],
}
MODULES_AND_FILES = {
    "star import": ["from my_helpers import *\nresult = triple(2)"],
    "a package": ["import tools\nresult = tools.area(2, 3)"],
    "a folder on the path": [
        "import sys\nsys.path.append('src')",
        "from loose import NAME as result",
    ],
    "a namespace package": ["from src.loose import NAME as result"],
    "the standard library first": ["import colorsys\nresult = hasattr(colorsys, 'SHADOW')"],
    "their module before packages": ["import tabulate\nresult = tabulate.SHADOW"],
    "a module in latin-1": ["from latin import NAME as result"],
    "run": ["%run script.py a b", "result = from_script"],
    "run -i": ["%run -i my_helpers", "result = triple(1)"],
    "exec": ["exec(open('my_helpers.py').read())\nresult = triple(1)"],
    "writefile then import": ["%%writefile w1.py\nx = 7", "from w1 import x as result"],
    "writefile after a failed import": [
        "try:\n    import w2\nexcept ImportError:\n    pass",
        "%%writefile w2.py\nx = 7",
        "from w2 import x as result",
    ],
    "writefile appends": ["%%writefile a\n1", "%%writefile -a a\n2", "result = open('a').read()"],
    "reload": [
        "%%writefile w3.py\nx = 1",
        "import w3, importlib",
        "%%writefile w3.py\nx = 22",
        "result = importlib.reload(w3).x",
    ],
    "their table": [PD, "result = pd.read_csv('./mine.csv').sum().tolist()"],
    "the course's table": [PD, "result = pd.read_csv('data/sales.csv').shape"],
    "the package's table": [PD, "result = pd.read_csv('course_utils/data/Default.csv').shape"],
    "their table in the package": ["result = open('course_utils/data/Mine.csv').read()"],
    "listing data": ["import glob\nresult = sorted(glob.glob('data/*.csv'))"],
    "writing over data": ["open('data/sales.csv', 'w').close()\nopen('data/n', 'w')\nresult = 1"],
    "an accented name": [
        "from pathlib import Path\nresult = Path('my notes/données.txt').read_text()"
    ],
    "a zip": [PD, "pd.Series([1]).to_csv('a.zip')\nresult = pd.read_csv('a.zip').shape"],
    "sqlite": [
        "import sqlite3\nc = sqlite3.connect('a.db')\nc.execute('create table t(a)')\nresult=1"
    ],
    "a memory map": [NP, "m = np.memmap('m', mode='w+', shape=3)\nm.flush()\nresult = m.tolist()"],
    "temporary files": ["import tempfile\nwith tempfile.TemporaryDirectory():\n    result = 1"],
    "copying a folder": ["import shutil\nresult = shutil.copytree('data', 'copy')"],
    "a pickled class": [
        "import pickle\nclass A:\n    x = 1",
        "result = pickle.loads(pickle.dumps(A())).x",
    ],
    "joblib's dump": ["import joblib\njoblib.dump([1], 'm.pkl')\nresult = joblib.load('m.pkl')"],
    "a saved figure": [
        PLT,
        "plt.plot([1])\nplt.savefig('a.png')",
        "result = plt.imread('a.png').ndim",
    ],
    "file types": ["import mimetypes\nmimetypes.init()\nresult = mimetypes.guess_type('a.csv')"],
}
THREADS_AND_TASKS = {
    "ThreadPool": [
        "from multiprocessing.pool import ThreadPool\nwith ThreadPool(3) as p:\n"
        "    result = p.map(abs, [-1, -2])"
    ],
    "dummy Pool": ["from multiprocessing.dummy import Pool\nresult = list(Pool().imap(abs, [-1]))"],
    "executor": [
        "from concurrent.futures import ThreadPoolExecutor\n"
        "result = list(ThreadPoolExecutor(32).map(abs, range(-40, 0)))"
    ],
    "joblib's threads": [
        "from joblib import Parallel, delayed\n"
        "result = Parallel(2, backend='threading')(delayed(abs)(i) for i in [-1, -2])"
    ],
    "a forest on all cores": [
        "from sklearn.ensemble import RandomForestClassifier as F\n"
        "result = F(2, n_jobs=-1).fit([[0], [1]], [0, 1]).n_classes_"
    ],
    "a process lock": ["import multiprocessing as m\nwith m.Lock(), m.RLock():\n    result = 1"],
    "await": ["import asyncio\nresult = await asyncio.sleep(0, 5)"],
    "a task awaited later": [
        "import asyncio\ntask = asyncio.create_task(asyncio.sleep(0, 5))",
        "result = await task",
    ],
    "gather": ["import asyncio", "await asyncio.gather(asyncio.sleep(0, 1))", "result = _"],
}
LANGUAGE = {
    "a stray return": ["def f():\n    return 1\nreturn f()", "result = f()"],
    "a stray break": ["result = 1\nbreak"],
    "a stray yield": ["result = 1\nyield 2"],
    "a syntax error runs nothing": ["result = 1", "result = 2\nprint('a'"],
    "a broken f-string runs nothing": ["result = 1", "result = 2\nf'{1 +}'"],
    "the last value": ["1 + 1", "None", "result = _"],
    "an underscore of their own": ["_ = 5", "1 + 1", "result = _"],
    "indented": ["    a = 1\n    result = a"],
    "prompts": [">>> a = 1\n>>> result = a"],
    "IPython's prompts": ["In [1]: result = 1"],
    "only a comment": ["# nothing", "", "result = 1;"],
    "a main guard": ["if __name__ == '__main__':\n    result = 1\nelse:\n    result = 2"],
    "global": ["global result\nresult = 1"],
    "an invalid escape": ["import warnings; warnings.simplefilter('always')", "result = '\\d'"],
    "Greek names": ["β = 2\nµ = 3\nresult = β * μ"],
    "a dataclass": [
        "from dataclasses import dataclass\n@dataclass\nclass P:\n    x: int = 1",
        "result = P()",
    ],
    "getsource": ["def f():\n    return 1", "import inspect\nresult = inspect.getsource(f)"],
    "doctest": [
        "def f():\n    '''\n    >>> 1\n    1\n    '''",
        "import doctest\ndoctest.run_docstring_examples(f, {})\nresult = 1",
    ],
    "no __file__": ["result = '__file__' in globals(), __name__"],
    "a display handle": ["h = display(1, display_id=True)\nh.update(2)\nresult = 1"],
    "clear_output": ["from IPython.display import *\nclear_output(wait=True)\nresult = 1"],
    "a widget": ["import ipywidgets as w\nw.interact(lambda k: k, k=(0, 3))\nresult = 1"],
    "logging": ["import logging\nlogging.getLogger('a').warning('é')\nresult = 1"],
    "time zones": [PD, "result = str(pd.Timestamp('2024-07-01', tz='Europe/London'))"],
    "the platform": [
        "import platform, getpass\nresult = bool(platform.platform() + getpass.getuser())"
    ],
    "seeded numbers": [
        "import random\n" + NP,
        "random.seed(1)\nnp.random.seed(1)\nresult = random.random(), random.Random(2).random(), "
        "np.random.rand(), np.random.default_rng(3).random()",
    ],
    # Last, because a kernel that has loaded an extension keeps it.
    "autoreload": [
        "%load_ext autoreload\n%autoreload 2",
        "%%writefile w4.py\ndef f():\n    return 1",
        "from w4 import f",
        "import time; time.sleep(0.05)",
        "%%writefile w4.py\ndef f():\n    return 22",
        "result = f()",
    ],
}
STYLES = {**MODULES_AND_FILES, **THREADS_AND_TASKS, **MAGICS, **LANGUAGE}
