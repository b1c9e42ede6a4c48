title: PRML, checked
only_build_toc_files: true
# Neither pages nor data. A change in any other file that is not a page runs the notebooks again.
exclude_patterns: [".*", _build, benchmarks, dist, docs, node_modules, src, tests, tools, Makefile]

execute:
  execute_notebooks: cache  # prml_nb.site drops the cache whenever the library or a data file changes
  timeout: 300

parse:
  myst_enable_extensions: [amsmath, dollarmath]  # no more than JupyterLab renders

latex:
  use_jupyterbook_latex: false

# The repository, and with it the Binder and source buttons, comes from git: see docs/publishing.md.

sphinx:
  recursive_update: true
  config:
    # Jupyter Book's own list includes extensions that add scripts of no use here.
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_external_toc
      - prml_nb.site
    language: en
    add_module_names: false
    autodoc_member_order: bysource
    autodoc_preserve_defaults: true
    autodoc_typehints: none
    default_role: literal
    myst_heading_anchors: 4
    nb_code_prompt_show: code
    nb_code_prompt_hide: code
    nb_ipywidgets_js: {}  # the default loads a widget manager from a CDN
    nb_merge_streams: true
    html_context:
      default_mode: auto
    html_theme_options:
      navbar_persistent: []  # the default doubles the search bar and kills the phone menu
      footer_content_items: []
      show_navbar_depth: 2
      back_to_top_button: false
      use_fullscreen_button: false
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: a11y-high-contrast-dark
