"""The JupyterLite site in which students do assignments with nothing installed."""
