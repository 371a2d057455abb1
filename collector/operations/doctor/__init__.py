"""Holds the checks of `batao doctor`. Each yields findings, and a bad one names its fix."""
