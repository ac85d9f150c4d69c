"""Work out, from its text, which global variables a statement reads and writes.

This is the one name analyser. It decides which illustrations must run, which statements `check`
runs again for a step, what a step depends on, and which helpers a catalogued answer needs.
"""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

RANDOM_STATE = "<random state>"  # stands for the global generators of NumPy and of Python

# Methods that change their object even when their result is used, as in `lda.fit(X, y).score(...)`.
_CHANGING = {"fit", "fit_predict", "fit_transform", "partial_fit", "pop", "set_params"}
# A call whose result is thrown away is there for its effect, unless it is one of these.
_SHOWING = {
    *("boxplot", "check", "corr", "describe", "display", "head", "hist", "info", "len", "max"),
    *("mean", "median", "min", "plot", "print", "scatter", "show", "sum", "summary", "tail"),
    *("value_counts", "submit"),
}
_CHANGING_FIRST_ARGUMENT = {"copyto", "fill_diagonal", "place", "put", "shuffle"}
_OWN_GENERATORS = {"default_rng", "Generator", "Random", "RandomState", "SeedSequence"}
_MAGICS = {"run_line_magic", "run_cell_magic"}  # what IPython turns `%` and `%%` into
_LAMBDAS = "<lambda>"  # the key in `Flow.deferred` for functions that have no name
_CONDITIONAL = (ast.If, ast.Try, ast.For, ast.While, ast.Match)


@dataclass
class Flow:
    """The global names that one top-level statement touches.

    reads: those that it reads before it has bound them itself.
    binds: those that it may bind, in order.
    replaces: those that it binds whatever happens, so that their earlier value is gone.
    changes: those whose object it seems to change, as in `auto["mpg01"] = ...`.
    fills: those of them that it changes by assigning to an entry, as there.
    deferred: for each function or class that it defines, what a call of that touches.
    aliases: groups of names that it makes refer to one object.

    For `rate = errors.mean() / n`, it reads `errors` and `n`, and binds and replaces `rate`.
    """

    reads: set[str] = field(default_factory=set)
    binds: dict[str, None] = field(default_factory=dict)
    replaces: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)
    fills: set[str] = field(default_factory=set)
    deferred: dict[str, "Flow"] = field(default_factory=dict)
    aliases: list[set[str]] = field(default_factory=list)

    @property
    def writes(self) -> set[str]:
        """The names that it binds or changes."""
        return self.changes | self.binds.keys()

    @property
    def reads_later(self) -> set[str]:
        """The names that its functions, methods and lambdas read when they are called."""
        return set().union(*(function.reads for function in self.deferred.values()))


def flow_of(statement: ast.stmt) -> Flow:
    """Work out what a statement touches. Where the text does not tell, it errs towards more."""
    reader = _Reader()
    try:
        reader.visit(statement)
    except RecursionError:  # Python compiles a sum of hundreds of terms, which is that deep a tree
        names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        bound = (name.id for name in names if not isinstance(name.ctx, ast.Load))
        return Flow(reads={name.id for name in names}, binds=dict.fromkeys(bound))
    if not isinstance(statement, _CONDITIONAL):
        reader.flow.replaces = set(reader.flow.binds)
    return reader.flow


def flows_of(statements: Iterable[ast.stmt]) -> list[Flow]:
    """The flows of statements that run in turn, following aliases and the notebook's functions."""
    flows = []
    functions: dict[str, Flow] = {}
    aliases: list[set[str]] = []
    modules: set[str] = set()
    for statement in statements:
        flow = flow_of(statement)
        waiting = list(flow.reads & functions.keys())
        while waiting:
            called = functions[waiting.pop()]
            waiting.extend((called.reads - flow.reads) & functions.keys())
            flow.reads |= called.reads
            flow.changes |= called.changes
        aliases = [group - flow.replaces for group in aliases] + flow.aliases
        for group in reversed(aliases):
            if group & flow.changes:
                flow.changes |= group
        flow.changes -= modules  # `plt.plot(...)` changes nothing that a variable holds
        modules -= flow.binds.keys()
        if isinstance(statement, ast.Import | ast.ImportFrom):
            modules |= flow.binds.keys()
        for name in flow.replaces:
            functions.pop(name, None)
        functions |= flow.deferred
        flows.append(flow)
    return flows


def call_of(name: str, node: ast.AST) -> list[str] | None:
    """The exercises named in `check(...)` or in `if ready(...):`, or None for other statements."""
    match node:
        case ast.Expr(ast.Call(ast.Name(called), args)) | ast.If(ast.Call(ast.Name(called), args)):
            if called == name:
                return [
                    arg.id if isinstance(arg, ast.Name) else str(arg.value)
                    for arg in args
                    if isinstance(arg, ast.Name | ast.Constant)
                ]
    return None


def unguarded(body: list[ast.stmt]) -> list[ast.stmt]:
    """The statements of a cell, with those under `if ready(...):` brought to the top level."""
    statements = []
    for node in body:
        is_guard = isinstance(node, ast.If) and call_of("ready", node) is not None
        statements += node.body if isinstance(node, ast.If) and is_guard else [node]
    return statements


def _root(node: ast.AST) -> str | None:
    """`auto`, for `auto.loc[rows, "mpg01"]`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


class _Reader(ast.NodeVisitor):
    """Visits a statement's parts in the order in which Python runs them."""

    def __init__(self, local: Iterable[str] = ()) -> None:
        self.flow = Flow(binds=dict.fromkeys(local))
        self._declared_global: set[str] = set()

    def visit_Name(self, node: ast.Name) -> None:
        if not isinstance(node.ctx, ast.Load):
            self.flow.binds[node.id] = None
        elif node.id not in self.flow.binds or node.id in self._declared_global:
            self.flow.reads.add(node.id)

    def visit_Global(self, node: ast.Global) -> None:
        self._declared_global.update(node.names)

    def visit_Constant(self, node: ast.Constant) -> None:
        pass  # the inherited method is slow

    def visit_Attribute(self, node: ast.Attribute | ast.Subscript) -> None:
        if not isinstance(node.ctx, ast.Load):
            self._change(node)
            self.flow.fills.update(filter(None, [_root(node)]))
        self.generic_visit(node)

    visit_Subscript = visit_Attribute

    def visit_Assign(self, node: ast.Assign) -> None:
        self._visit_all(node.value, *node.targets)
        for target in node.targets:
            self._alias(target, [node.value])

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        self.visit(node.annotation)
        if node.value:
            self._visit_all(node.value, node.target)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> None:
        self._visit_all(node.value, node.target)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        if isinstance(node.target, ast.Name):
            self.visit(ast.Name(node.target.id, ast.Load()))
        self._change(node.target)
        self._visit_all(node.value, node.target)

    def visit_For(self, node: ast.For) -> None:
        self._visit_all(node.iter, node.target, *node.body, *node.orelse)
        self._alias(node.target, getattr(node.iter, "elts", []))

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            self.flow.binds[alias.asname or alias.name.partition(".")[0]] = None

    visit_ImportFrom = visit_Import

    def visit_Expr(self, node: ast.Expr) -> None:
        match node.value:
            case ast.Call(ast.Attribute(_, method), args) if method in _CHANGING_FIRST_ARGUMENT:
                self._change(*args[:1])
            case ast.Call(ast.Attribute(owner, method)):
                if method not in _SHOWING and not method.startswith("to_"):
                    self._change(owner)
            case ast.Call(ast.Name(function), args) if function not in _SHOWING:
                self._change(*(arg for arg in args if isinstance(arg, ast.Name)))
        self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> None:
        match node.func:
            case ast.Attribute(ast.Attribute(attr="random") | ast.Name("random"), method):
                if method not in _OWN_GENERATORS:
                    self.flow.changes.add(RANDOM_STATE)
            case ast.Attribute(owner, method) if method in _CHANGING:
                self._change(owner)
            case ast.Attribute(_, method) if method in _MAGICS:  # `%timeit f(x)` has code as text
                self.flow.reads.update(re.findall(r"\w+", ast.unparse(node).replace("\\n", " ")))
        self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        self._visit_all(*node.decorator_list, node.args, *filter(None, [node.returns]))
        self.flow.binds[node.name] = None
        self._defer(node.name, _inside(node.body, _parameters(node.args)))

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self._visit_all(*node.decorator_list, *node.bases, *node.keywords)
        self.flow.binds[node.name] = None
        inner = _inside(node.body, [], is_class=True)
        self._defer(node.name, inner)
        self.flow.reads |= inner.reads - self.flow.binds.keys()

    def visit_Lambda(self, node: ast.Lambda) -> None:
        self.visit(node.args)
        inner = _inside([node.body], _parameters(node.args))
        self._include(inner)  # it may be called at once, as in `sorted(rows, key=lambda ...)`
        self._defer(_LAMBDAS, inner)

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp) -> None:
        self._comprehension(node, [*node.generators, node.elt])

    visit_SetComp = visit_GeneratorExp = visit_ListComp

    def visit_DictComp(self, node: ast.DictComp) -> None:
        self._comprehension(node, [*node.generators, node.key, node.value])

    def visit_comprehension(self, node: ast.comprehension) -> None:
        self._visit_all(node.iter, node.target, *node.ifs)

    def _comprehension(self, node: ast.expr, parts: list[ast.AST]) -> None:
        """Its loop variables are its own, but `:=` in it binds a name outside."""
        self._include(_inside(parts, []))
        for part in ast.walk(node):
            if isinstance(part, ast.NamedExpr):
                self.visit(part.target)

    def _visit_all(self, *nodes: ast.AST) -> None:
        for node in nodes:
            self.visit(node)

    def _include(self, inner: Flow) -> None:
        self.flow.reads |= inner.reads - self.flow.binds.keys()
        self.flow.changes |= inner.changes

    def _defer(self, name: str, inner: Flow) -> None:
        """Note what a call touches. The branches of an `if` may each define the name."""
        call = self.flow.deferred.setdefault(name, Flow())
        call.reads |= inner.reads
        call.changes |= inner.changes

    def _change(self, *nodes: ast.AST) -> None:
        self.flow.changes.update(filter(None, map(_root, nodes)))

    def _alias(self, target: ast.expr, values: list[ast.expr]) -> None:
        names = {value.id for value in values if isinstance(value, ast.Name)}
        if names and isinstance(target, ast.Name):
            self.flow.aliases.append({target.id, *names})


def _parameters(arguments: ast.arguments) -> list[str]:
    return [node.arg for node in ast.walk(arguments) if isinstance(node, ast.arg)]


def _inside(nodes: Iterable[ast.AST], local: list[str], is_class: bool = False) -> Flow:
    """The globals that a scope of its own reads and changes."""
    reader = _Reader(local)
    reader._visit_all(*nodes)
    flow = reader.flow
    for function in flow.deferred.values():
        reader._include(function)
    if is_class:  # a method sees the globals, and not the other names in its class
        flow.reads |= flow.reads_later
    assigned_globals = reader._declared_global & flow.binds.keys()
    return Flow(reads=flow.reads, changes=(flow.changes - flow.binds.keys()) | assigned_globals)
