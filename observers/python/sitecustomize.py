"""Python loads this into every process of an observed command.

PYTEST_PLUGINS would be simpler, but breaks pytest wherever a script replaces PYTHONPATH.
"""
import os
import sys

try:
    import opencode_ultra_observer

    opencode_ultra_observer.install()
except Exception:
    pass  # As on a Python that is too old: the command runs unobserved.

# Step aside for the sitecustomize that this one hides.
here = os.path.dirname(__file__)
sys.path[:] = [folder for folder in sys.path if folder != here]
this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError as error:
    sys.modules["sitecustomize"] = this
    if "sitecustomize" not in str(error):
        raise
