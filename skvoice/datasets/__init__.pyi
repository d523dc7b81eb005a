from .manifest import load_manifest as load_manifest
from .pvqd import load_pvqd as load_pvqd
from .svd import load_svd as load_svd
from .synthetic import make_voices as make_voices
from .voiced import fetch_voiced as fetch_voiced
from .voiced import load_voiced as load_voiced
from .vowels import vowel_table as vowel_table
