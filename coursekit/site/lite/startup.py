"""IPython runs this file when a kernel starts in the browser."""

__import__("coursekit.site.lite.imports", fromlist=["install"]).install()  # binds no name
