"""Serves a project to coding agents over the Model Context Protocol."""
