"""Only compiled code calls this module; see smo.pxd."""
