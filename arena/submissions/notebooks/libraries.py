"""What is known about the libraries that notebooks use. Any other call may change what it gets."""

import re
import sys


def _names(patterns: str) -> re.Pattern[str]:
    """A pattern for any of these, which are set apart by spaces."""
    return re.compile("|".join(patterns.split()))


# Nothing in these changes an argument.
DRAWING = {
    *("matplotlib", "mpl_toolkits", "pylab", "seaborn", "plotly", "bokeh", "altair", "graphviz"),
    *("IPython", "ipywidgets", "tabulate", "pprint", "rich", "torchinfo", "torchsummary"),
    *("torchviz", "wandb", "mlflow", "logging", "google"),
}
# Their functions give new numbers, apart from `GIVES_A_VIEW`.
NUMERIC = {"numpy", "pandas", "scipy", "math", "statistics"}
# Their functions leave their arguments alone, apart from `CHANGES_AN_ARGUMENT`.
KNOWN = {*sys.stdlib_module_names, *NUMERIC, "torch", "sklearn", "joblib", "tqdm", "yaml", "arena"}
KNOWN |= DRAWING

PROGRAMS = "shutil.", "subprocess.", "os.system"  # calls that may write any file

# Names of functions.
CHANGES_AN_ARGUMENT = _names(r"""
    shuffle heap.* insort.* copyto put.* place fill_diagonal at \w+[^_]_ setitem delitem iadd
    setattr delattr next reduce backward
""")
GIVES_A_VIEW = _names(r"""
    as\w*array as_tensor from_numpy reshape ravel transpose squeeze expand_dims swapaxes .*split
    atleast_.d flip.* rot90 (move|roll)axis diag(onal)? broadcast_.* nditer as_strided .*_view real
""")
GIVES_NUMBERS = _names("""
    len range int float bool str repr format sum abs round any all isinstance hasattr hash id
    deepcopy dumps
""")
GIVES_A_COPY = _names("list dict set tuple frozenset sorted Counter deque OrderedDict copy")
GIVES_AN_ITERATOR = _names(r"""
    (builtins\.)(iter|map|zip|filter|enumerate|reversed|open) itertools\..* csv\..*
""")
SETS_UP_A_LIBRARY = _names(r"""
    .*seed.* set.* insert append extend update register.* putenv addsitedir use_\w+
""")
USES_ANY_NAME = _names("exec globals locals")

# Names of methods, and of functions too.
ONLY_SHOWS = _names(r"""
    print.* display show.* .*plot.* hist.* barh? scatter imshow matshow .*heatmap pie errorbar
    fill_between ax[hv]line [hv]lines annotate text legend colorbar set_[xy].* set_title
    add_trace head tail info describe summary render set_description set_postfix help sleep
""")
GIVES_A_PART = _names("""
    get get_params get_weights keys values items parameters named_parameters state_dict
""")
# They give the same numbers in another form. A network converts itself in place.
CONVERTS = _names("""
    to cpu cuda float double half long reshape ravel squeeze unsqueeze view transpose permute
    detach numpy
""")
ONLY_READS = _names(r"""
    index count most_common total join r?split.* [lr]?strip lower upper
    format replace startswith endswith encode decode is_?\w+ union intersection difference
    sum mean std var median min max arg(max|min|sort) all any cumsum dot round clip abs nonzero
    tolist item astype flatten size dim numel clone bool int exp log sqrt pow clamp topk
    tanh sigmoid relu (log_)?softmax masked_fill gather
    predict.* decision_function transform score evaluate
    rolling ewm groupby agg value_counts sort_values to_frame to_string unstack corr
    exists glob with_options
""")
CHANGES_A_CONTAINER = _names("""
    append.* extend.* add update setdefault insert pop.* remove discard clear sort reverse
    subtract rotate fill write.* close flush
""")
TRAINS = _names(r"(partial_)?fit.* _?train\w* learn\w* step backward optimi[sz]e")
LOADS_A_MODEL = _names("load load_(state_dict|weights|model|checkpoint) restore set_weights")
DRAWS_AT_RANDOM = _names("""
    random rand[n_]?.* choices? sample shuffle permutation integers uniform normal gauss rvs
    standard_normal getrandbits multinomial binomial dirichlet
""")
SEEDS = _names(".*seed.* Random RandomState default_rng")
READS_A_FILE = _names("load(?!s$).* read.* restore genfromtxt fromfile exists isfile listdir glob")
WRITES_A_FILE = _names("""
    save(?!fig).* dump write.* close flush to_(csv|json|pickle|parquet) tofile mkdir makedirs
    copyfile copytree move rename extract(all)? unpack_archive urlretrieve
""")


def only_looks(name: str) -> bool:
    """Whether a function or a method of this name leaves its object and its arguments alone."""
    return any(
        kind.fullmatch(name) for kind in (ONLY_SHOWS, ONLY_READS, GIVES_A_PART, WRITES_A_FILE)
    )


def trains(method: str) -> bool:
    return bool(TRAINS.fullmatch(method))


def changes_object(method: str) -> bool:
    """Whether a method of this name is sure to change its object."""
    return bool(CHANGES_A_CONTAINER.fullmatch(method) or trains(method))
