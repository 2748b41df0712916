import asdsubtype

project, release = "asdsubtype", asdsubtype.__version__
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary"]
exclude_patterns = ["_build"]
templates_path = ["_templates"]
html_theme = "pydata_sphinx_theme"
html_title = project
html_show_copyright = False
html_theme_options = {"header_links_before_dropdown": 4}
html_sidebars = {"[!g]*": [], "gap*": []}  # only the API's generated pages have children to list
myst_heading_anchors = 2
autodoc_typehints = "none"
numpydoc_show_class_members = False
