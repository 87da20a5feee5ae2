"""Slowdowns to plant in copies of real libraries, and the work that meets them."""

# Each has one size, {n}, which is raised until the work is as much slower as was drawn.
KINDS = {
    "deep copy": "__import__('copy').deepcopy([[0]] * {n})",
    "loop": "_total = 0\nfor _i in range({n}):\n    _total += _i\n    _total ^= 5",
    "search in a list": "_found = -1 in [0] * {n}",
    "comprehension": "_texts = [str(_i) for _i in range({n})]",
    "sort": "sorted(range({n}), key=lambda _i: -_i)",
    "big number": "_power = 7 ** (10 * {n} + len(''))",
    "serialising": "__import__('json').dumps(list(range({n})))",
    "hashing": "__import__('hashlib').sha256(bytes(50 * {n})).digest()",
    "system calls": "for _i in range({n}):\n    __import__('os').stat('.')",
    "exceptions": "for _i in range({n}):\n    try:\n        int('x')\n"
    "    except ValueError:\n        pass",
}
WORK = {
    "yaml": "text = yaml.dump([dict(a=i, b=[1.5, 'x']) for i in range(8)])\n"
    "call = lambda: yaml.safe_load(text)",
    "markdown_it": "parser = markdown_it.MarkdownIt()\n"
    "call = lambda: parser.render('# A\\n\\n* *b* and [c](d)\\n* `e`\\n\\n' * 6)",
    "pygments": "from pygments import formatters, lexers\n"
    "parts = lexers.PythonLexer(), formatters.HtmlFormatter()\n"
    "call = lambda: pygments.highlight('def f(x):\\n    return x + 1\\n' * 15, *parts)",
    "dateutil": "from dateutil import parser\n"
    "call = lambda: [parser.parse(f'March {i} 2020 10:30') for i in range(1, 25)]",
    "packaging": "from packaging.requirements import Requirement\n"
    "call = lambda: [Requirement(f'a[b]>={i}.0; os_name==\"nt\"') for i in range(40)]",
    "requests": "call = lambda: [requests.Request('POST', 'http://localhost/', json=[i]).prepare()"
    " for i in range(12)]",
    "jsonschema": "schema = {'items': {'properties': {'a': {'type': 'integer'}}}}\n"
    "check = jsonschema.Draft7Validator(schema)\ncall = lambda: check.validate([{'a': 1}] * 60)",
    "rich": "import io\nfrom rich.console import Console\n"
    "call = lambda: Console(file=io.StringIO(), width=40).print('[b]some[/b] words 12 ' * 30)",
    "_pydecimal": "call = lambda: [(_pydecimal.Decimal(i) / 7).sqrt() for i in range(40)]",
    "configparser": "text = ''.join(f'[s{i}]\\na = 1\\nb = 2\\n' for i in range(40))\n"
    "call = lambda: configparser.ConfigParser().read_string(text)",
}
