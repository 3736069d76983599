"""Request models: they validate what callers send and translate it into questions."""
