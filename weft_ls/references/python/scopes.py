"""What each name in a Python module stands for, by libcst's scope analysis. Slow to import and to run."""

import warnings
from collections.abc import Iterator

import libcst as cst
from libcst.helpers import get_full_name_for_node
from libcst.metadata import (
    Assignment,
    BaseAssignment,
    ClassScope,
    GlobalScope,
    MetadataWrapper,
    PositionProvider,
    ScopeProvider,
)

from weft_ls.references.model import CALL, NOWHERE, Arguments, Place, Reference, Route
from weft_ls.references.python.signatures import instance_of

_LITERALS = (cst.BaseList, cst.BaseDict, cst.BaseSet, cst.Tuple, cst.BaseString, cst.BaseNumber, cst.Lambda)


def references(source: str) -> list[Reference]:
    """Empty for text that does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(_Analysis(cst.parse_module(source)).references())
    except (cst.ParserSyntaxError, SyntaxError, cst.CSTLogicError, RecursionError):
        return []


class _Survey(cst.CSTVisitor):
    """What the scope analysis does not keep: the calls, and what each name was given."""

    def __init__(self) -> None:
        self.attributes: list[cst.Attribute] = []
        self.calls: dict[cst.CSTNode, cst.Call] = {}
        self.values: dict[cst.CSTNode, cst.BaseExpression] = {}
        self.annotations: dict[cst.CSTNode, cst.Annotation] = {}
        self.given: dict[cst.CSTNode, Route] = {}
        """`self`, `cls` and `super()`."""
        self._around: list[cst.ClassDef | cst.FunctionDef] = []

    def on_visit(self, node: cst.CSTNode) -> bool:
        match node:
            case cst.Import() | cst.ImportFrom():
                return False
            case cst.Attribute():
                self.attributes.append(node)
            case cst.Call():
                self.calls[node.func] = node
                self._super(node)
            case cst.Assign():
                self.values.update({target.target: node.value for target in node.targets})
            case cst.NamedExpr():
                self.values[node.target] = node.value
            case cst.WithItem(asname=cst.AsName(name=target)):
                self.values[target] = node.item
            case cst.AnnAssign():
                self.annotations[node.target] = node.annotation
            case cst.Param(annotation=cst.Annotation() as annotation):
                self.annotations[node] = annotation
            case cst.FunctionDef():
                self._first_parameter(node)
        if isinstance(node, cst.ClassDef | cst.FunctionDef):
            self._around.append(node)
        return True

    def on_leave(self, original_node: cst.CSTNode) -> None:
        if self._around and self._around[-1] is original_node:
            self._around.pop()

    def _first_parameter(self, method: cst.FunctionDef) -> None:
        first = [*method.params.posonly_params, *method.params.params][:1]
        decorators = {get_full_name_for_node(decorator) for decorator in method.decorators}
        in_class = self._around and isinstance(self._around[-1], cst.ClassDef)
        if first and in_class and "staticmethod" not in decorators:
            # The name of a function around a class leads nowhere, as it should.
            owner = Route(None, tuple(node.name.value for node in self._around))
            self.given[first[0]] = owner if "classmethod" in decorators else owner.then(CALL)

    def _super(self, call: cst.Call) -> None:
        classes = [node for node in self._around if isinstance(node, cst.ClassDef)]
        if isinstance(call.func, cst.Name) and call.func.value == "super" and classes and classes[-1].bases:
            base = get_full_name_for_node(classes[-1].bases[0].value) or ""
            self.given[call] = Route(None, (*base.split("."), CALL))


class _Analysis:
    def __init__(self, module: cst.Module) -> None:
        wrapper = MetadataWrapper(module, unsafe_skip_copy=True)
        self._module = module
        self._scopes = wrapper.resolve(ScopeProvider)
        self._positions = wrapper.resolve(PositionProvider)
        self._survey = _Survey()
        self._routes: dict[cst.CSTNode, Route | None] = {}
        module.visit(self._survey)

    def references(self) -> Iterator[Reference]:
        scopes = {scope for scope in self._scopes.values() if scope}
        accessed = {_leftmost(access.node) for scope in scopes for access in scope.accesses}
        for name in accessed:
            # A name inside a quoted annotation has no place in the tree.
            if isinstance(name, cst.Name) and name in self._positions:
                yield self._reference(name, name, "")
        for attribute in self._survey.attributes:
            before = attribute.value.attr if isinstance(attribute.value, cst.Attribute) else attribute.value
            yield self._reference(
                attribute, attribute.attr, before.value if isinstance(before, cst.Name) else ""
            )

    def _reference(self, node: cst.BaseExpression, word: cst.Name, receiver: str) -> Reference:
        call = self._survey.calls.get(node)
        start, end = self._positions[word].start, self._positions[call or word].end
        place, lines = Place(start.line - 1, start.column), range(start.line - 1, end.line)
        return Reference(
            word.value, place, self._route(node), lines, _arguments(call) if call else None, receiver
        )

    def _route(self, node: cst.CSTNode) -> Route | None:
        if node not in self._routes:
            # `node = node.next` would otherwise be followed for ever.
            self._routes[node] = None
            self._routes[node] = self._survey.given.get(node) or self._find_route(node)
        return self._routes[node]

    def _find_route(self, node: cst.CSTNode) -> Route | None:
        match node:
            case cst.Name():
                return self._route_of_name(node.value, node)
            case cst.Attribute():
                before = self._route(node.value)
                return before and before.then(node.attr.value)
            case cst.Call():
                before = self._route(node.func)
                return before and before.then(CALL)
            case cst.Await():
                return self._route(node.expression)
        return NOWHERE if isinstance(node, _LITERALS) else None

    def _route_of_name(self, name: str, seen_from: cst.CSTNode) -> Route | None:
        scope = self._scopes.get(seen_from)
        local = [
            assignment
            for assignment in (scope[name] if scope else ())
            if isinstance(assignment, Assignment) and not isinstance(assignment.scope, GlobalScope)
        ]
        if not local:
            return Route(None, (name,))
        routes = {self._route_of_assignment(assignment) for assignment in local} - {Route(None, ("None",))}
        return routes.pop() if len(routes) == 1 else None

    def _route_of_assignment(self, assignment: BaseAssignment) -> Route | None:
        assert isinstance(assignment, Assignment)
        node, survey = assignment.node, self._survey
        if isinstance(node, cst.Import | cst.ImportFrom):
            return _route_of_import(node, assignment.name)
        if isinstance(assignment.scope, ClassScope) or isinstance(node, cst.FunctionDef | cst.ClassDef):
            return NOWHERE
        if node in survey.annotations:
            annotation = survey.annotations[node].annotation
            named = instance_of(self._module.code_for_node(annotation))
            start = named and self._route_of_name(named.steps[0], annotation)
            return named and start and start.then(*named.steps[1:])
        return self._route(survey.values[node]) if node in survey.values else survey.given.get(node)


def _route_of_import(statement: cst.Import | cst.ImportFrom, name: str) -> Route | None:
    for alias in () if isinstance(statement.names, cst.ImportStar) else statement.names:
        if name != (alias.evaluated_alias or alias.evaluated_name.partition(".")[0]):
            continue
        if isinstance(statement, cst.Import):
            return Route(alias.evaluated_name if alias.evaluated_alias else name)
        module = get_full_name_for_node(statement.module) if statement.module else ""
        return Route("." * len(statement.relative) + (module or ""), (alias.evaluated_name,))
    return None


def _arguments(call: cst.Call) -> Arguments:
    return Arguments(
        positional=sum(not (argument.keyword or argument.star) for argument in call.args),
        keywords=frozenset(argument.keyword.value for argument in call.args if argument.keyword),
        spread=any(argument.star for argument in call.args),
    )


def _leftmost(node: cst.CSTNode) -> cst.CSTNode:
    while isinstance(node, cst.Attribute):
        node = node.value
    return node
