"""Finds the files of an import, in folders, in archives and where agents keep their logs."""
