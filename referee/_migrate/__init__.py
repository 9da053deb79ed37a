"""Brings the files of earlier releases up to today's formats, as they are opened.

Each module takes the JSON values of one kind of file and returns them in the current format. No
code outside this package asks how old a file is.
"""
