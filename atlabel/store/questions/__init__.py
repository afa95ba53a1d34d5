"""Stores questions and their answers."""
