"""Says what text a recording has and which recordings may be released.

Statistics and releases both ask here, so that they always agree.
"""
