"""The benchmark inside other tools. Each module is loaded by its tool, and nothing here is called by hand."""
