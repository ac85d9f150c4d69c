"""What the exceptions that students meet most tend to mean."""

import re

_SHAPES = "Print both shapes: "
_IS_A_LIST = "A list does no arithmetic entry by entry. Use `np.array`."

# NumPy and pandas raise the same few types for everything, so their words have to be read. A
# pattern that stops matching costs only the finer meaning: the type's own is given instead.
_BY_MESSAGE = {
    r"truth value of an? ": "`if`, `and`, `or`, `min` and `max` take one value, not an array. For "
    "arrays use `np.where`, `np.maximum`, `&` and `|`, with brackets round each comparison.",
    r"bitwise_xor|for \^": "A power is written `**`, not `^`.",
    r"bitwise_(and|or)|'r(and|or)_'|for [&|]:": "`&` and `|` are worked out before `==`, `<` and "
    "`>`, so each comparison needs its own brackets.",
    r"Cannot cast ufunc .* to dtype\('(u?int|bool)": "This line works in place, as `/=` and `-=` "
    "do, on an array of integers, which cannot hold fractions. Make a new array: `a = a / b`.",
    r"matmul: Input operand . does not have enough": "`@` needs an array on both sides. To "
    "multiply by one number, use `*`.",
    r"matmul: Input operand|not aligned": "In a matrix product such as "
    f"`A @ B`, the last axis of A must be as long as the first of B. {_SHAPES}is one transposed, "
    "are they in the wrong order, or was one given the wrong shape further up?",
    r"could not broadcast input|setting an array element with a sequence": "What is stored does "
    f"not fit the place made for it, or the rows differ in length. {_SHAPES}they must agree.",
    r"could not be broadcast|non-broadcastable": "Arithmetic entry by entry lines shapes up from "
    f"the right. {_SHAPES}`v[:, None]` makes a vector into a column, as `keepdims=True` does for "
    "a sum, and `@` is the matrix product.",
    r"must have same number of dimensions": "`v[:, None]` makes a vector into a column.",
    r"concatenation axis must match|must have the same shape": "Arrays that are joined must agree "
    f"along every other axis. {_SHAPES}are they joined along the right one?",
    r"operand type\(s\) for .*'list'|can't multiply sequence|only concatenate list": _IS_A_LIST,
    r"'list' object has no attribute|list indices must be|for unary -: 'list'": "This is a list, "
    "not an array. Use `np.array`.",
    r"NoneType": "Something here is `None`: perhaps the result of a function that has no `return`, "
    "or of a method that works in place, such as `sort` or `append`.",
    r"can be converted to Python scalars": "This needs one number and has an array. The functions "
    "of `math`, and `float` and `int`, take one number; NumPy's take arrays.",
    r"'(builtin_function_or_method|method|function|numpy.ufunc)'": "A function is used as if it "
    "were its result. Call it, with round brackets.",
    r"object is not callable": "Round brackets call a function, and this is not one. Is a `*` "
    "missing, should the brackets be square or left out, or has a variable taken its name?",
    r"not subscriptable|invalid index to scalar": "Square brackets follow a single value, which "
    "has no entries.",
    r"cannot be interpreted as an integer|as a scalar index|to a scalar index": "A whole number is "
    "needed here. `/` always gives a float, and an array is not its own length.",
    r"Cannot interpret .* as a data type": "A shape needs its own brackets: `np.zeros((n, p))`.",
    r"boolean index did not match": "A mask must be as long as the axis that it selects from.",
    r"valid indices|used as indices must be": "An index must be a whole number or a mask. This one "
    "is a float or a label.",
    r"too many indices": "The array has fewer axes than this line indexes. Print its shape.",
    r"values to unpack|cannot unpack": "The names on the left are not as many as the values on "
    "the right.",
    r"not iterable|has no len|unsized object": "This is one value, where a sequence is needed.",
    r"could not convert string|cast to numpy dtype of object|unsupported operand .*'str'": "Text "
    "has reached a calculation. Choose the numeric columns, or code the labels as numbers first.",
    r"Singular matrix": "A matrix here has no inverse. Print it, and what it is made from: the "
    "slip may be further up, or in a loop whose values have run away.",
    r"solve1?: Input operand": "`solve(A, b)` needs as many entries in b as A has rows. "
    "Print both shapes.",
    r"math domain error|expected a positive input": "`math` was asked for the logarithm of 0, or "
    "for the logarithm or root of a negative number. Print the number that it is given.",
    r"Integers to negative integer powers": "NumPy refuses a negative power of an integer. Divide "
    "instead, or make it a float.",
    r"identically-labeled": "pandas compares two series label by label. To compare with one value, "
    "take it out of its series first.",
    r"Expected 2D array|2-dimensional container": "scikit-learn needs a table of predictors, even "
    "for one: `v[:, None]` makes a vector into a column.",
    r"must be square|at least two-dimensional": "This needs a square matrix, even for one "
    "predictor. Print the shape of what it is given.",
    r"required positional argument|positional arguments? but|unexpected keyword|multiple values": (
        "A function is called with other arguments than it takes. Compare the call with the "
        "definition, and keep the parameters that the stub had."
    ),
    r"inconsistent numbers of samples|endog and exog|indices for endog": "The predictors and the "
    "labels must be those of the same rows. Print both lengths.",
    r"contains (NaN|inf)": "The model was given NaN or an infinity. Print what it is given: does "
    "that come of log(0), or of a division by 0?",
    r"cannot reshape": "A new shape must have as many entries as the array. Print its shape.",
    r"no attribute 'trapz'": "NumPy now calls it `np.trapezoid`.",
}
_BY_TYPE = {
    "NameError": "Check the spelling, and that a cell of this notebook which defines or imports it "
    "has been run.",
    "UnboundLocalError": "The variable is read before this function has given it a value. Is it "
    "set only in a branch or a loop that did not run, or only further down?",
    "AttributeError": "The object has no such method or attribute. Print its type: is it what you "
    "expect, and is the name spelt right?",
    "IndexError": "An index is past the end of its axis: the last of n entries has index n - 1. "
    "Print the index, and the shape of what it is used on.",
    "AxisError": "The array has no such axis. A vector has only axis 0, and a matrix 0 and 1.",
    "KeyError": "There is no such key, column or row label here. Print those that there are: it "
    "may be spelt otherwise, or not occur in this data. To go by position in a frame, use `.iloc`.",
    "ZeroDivisionError": "The divisor is 0 there.",
    "OverflowError": "A number is too large for a float. The functions of `math` raise this where "
    "NumPy's give infinity.",
    "RecursionError": "The function calls itself without end. Has it the name of one that it uses?",
    "ModuleNotFoundError": "That module is not installed, or its name is misspelt.",
    "ImportError": "That module has no such name. Check the spelling.",
}


def meaning(error: str, detail: str = "") -> str:
    """What an exception of this type and message usually means, or "" if that is unknown."""
    if error not in ("NameError", "KeyError"):  # their messages are the student's words
        for pattern, words in _BY_MESSAGE.items():
            if re.search(pattern, detail):
                return words
    return _BY_TYPE.get(error, "")
