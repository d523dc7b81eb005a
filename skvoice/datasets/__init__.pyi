from .manifest import load_manifest as load_manifest
from .synthetic import make_voices as make_voices
