"""The answers as Python objects, as text and as pages."""
