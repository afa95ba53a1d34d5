"""Turns the results of services into text and documents for people to read."""
