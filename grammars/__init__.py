"""The Lark grammars and the built-in lexicons, read with importlib.resources."""
