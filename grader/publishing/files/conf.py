"""Sphinx's settings for the book. `grader book` adds the title and MathJax's address."""

from grader.publishing.scripts import MATHJAX_SETTINGS

extensions = ["myst_nb", "sphinx.ext.githubpages"]
include_patterns = ["index.md", "*.ipynb"]

nb_execution_mode = "off"
nb_merge_streams = True
nb_code_prompt_show = "Show code"
nb_code_prompt_hide = "Hide code"

# Read Markdown as JupyterLab does.
myst_enable_extensions = ["amsmath", "dollarmath", "strikethrough"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
suppress_warnings = ["myst.header", "myst.strikethrough"]

# On a phone, a long equation is broken into lines.
mathjax4_config = MATHJAX_SETTINGS | {
    "svg": {"displayOverflow": "linebreak", "linebreaks": {"inline": False}},
}

html_theme = "sphinx_book_theme"
html_theme_options = {
    "footer_content_items": [],
    "navbar_persistent": [],  # or there are two search boxes
    "use_download_button": False,
    "use_fullscreen_button": False,
}
html_static_path = ["_static"]
html_css_files = ["book.css"]
html_copy_source = False
html_show_copyright = False
html_use_index = False
