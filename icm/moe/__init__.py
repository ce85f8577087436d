"""Measures of effectiveness (MOEs), which rate a classifier as a whole.

`rates` counts its errors, `intervals` says how exact the rates are, and `requirements` judges them.
"""
