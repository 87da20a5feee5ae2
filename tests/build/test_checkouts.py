import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import onnx
import pytest
from support import models
from support.project import CONFIG, Project

needs_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")
EXPORT = 'setup = "cp source.bin m.onnx"\n'


def snapshot(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def sizes(result):
    finding = result.finding(metric="model_size")
    return finding["base"], finding["head"]


def expected(*layers):
    return tuple(models.dense(layers=count).ByteSize() for count in layers)


def make_venv(path):
    """One that sees the test's own packages, so that nothing need be downloaded."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", path], check=True)
    (packages,) = path.glob("lib/*/site-packages")
    (packages / "outer.pth").write_text(sysconfig.get_path("purelib"))
    return packages


def shallow_clone(project, tmp_path):
    project.add_remote(tmp_path / "remote.git")
    project.git("push", "origin", "main")
    project.git("clone", "--depth=1", f"file://{tmp_path}/remote.git", tmp_path / "clone")
    return Project(tmp_path / "clone")


def test_setup_sees_uncommitted_work_and_leaves_the_checkout_alone(project):
    project.commit({"laggard.toml": CONFIG + EXPORT, "source.bin": models.dense(), "gone": ""})
    config = CONFIG + 'setup = "test ! -e gone && cp new/untracked.bin m.onnx"'
    project.write(
        {"laggard.toml": config, "new/untracked.bin": models.dense(layers=5), "gone": None}
    )
    before = snapshot(project.path)
    assert sizes(project.laggard("compare")) == expected(4, 5)
    assert snapshot(project.path) == before


def test_two_setups_that_write_one_path_do_not_mix(project):
    other = CONFIG.replace('name = "m"', 'name = "other"') + 'setup = "cp other.bin m.onnx"\n'
    files = {"source.bin": models.dense(), "other.bin": models.dense(layers=1)}
    project.commit({"laggard.toml": CONFIG + EXPORT + other, **files})
    result = project.laggard("run")
    assert tuple(result.values(name)["model_size"] for name in ("m", "other")) == expected(4, 1)


def test_a_shallow_clone_fetches_its_base_elsewhere(project, tmp_path):
    base = project.commit({"laggard.toml": CONFIG, "m.onnx": models.dense()})
    project.commit({"m.onnx": models.dense(layers=5)})
    clone = shallow_clone(project, tmp_path)
    before = snapshot(clone.path)
    assert sizes(clone.laggard("compare", base, "HEAD")) == expected(4, 5)
    assert snapshot(clone.path) == before


def test_external_weights_are_checked_out_and_compared(project):
    def save(seed):
        shutil.rmtree(project.path / "models", ignore_errors=True)
        (project.path / "models").mkdir()
        file = project.path / "models/m.onnx"
        onnx.save(models.dense(seed), file, save_as_external_data=True, location="m.data")
        return project.commit({"laggard.toml": CONFIG.replace("m.onnx", "models/m.onnx")})

    base, head = save(0), save(1)
    assert project.git("diff", "--name-only", base, head) == "models/m.data"
    assert min(sizes(project.laggard("compare", base, head))) > 4 * 96 * 96 * 4
    project.commit({"models/m.data": None})
    assert "no file models/m.data" in project.laggard("compare", base, "HEAD").finding()["note"]


@pytest.mark.parametrize("hidden", [False, True])
def test_a_large_model_is_skipped_only_while_its_folder_is_untouched(project, hidden):
    def large(seed):
        model = models.dense(seed)
        model.doc_string = " " * 33_000_000
        return {"models/m.onnx": model}

    project.commit({"laggard.toml": CONFIG.replace("m.onnx", "models/m.onnx"), **large(0)})
    project.write({"README.md": "words"})
    assert "Not measured" in project.laggard("compare").finding()["note"]
    if hidden:
        project.git("update-index", "--assume-unchanged", "models/m.onnx")
    project.write(large(1))
    assert project.laggard("compare").data["evidence"]


def test_of_several_large_models_only_those_in_untouched_folders_are_skipped(project):
    large = models.dense()
    large.doc_string = " " * 33_000_000
    paths = {"kept": "a/1.onnx", "broken": "a/2.onnx", "changed": "b/1.onnx"}
    config = "".join(f'[[benchmark]]\nname = "{n}"\nmodel = "{p}"\n' for n, p in paths.items())
    config = '[defaults]\nthreshold = "9000%"\n' + config
    project.commit({"laggard.toml": config, "a/1.onnx": large, "a/2.onnx": "x", "b/1.onnx": large})
    project.write({"b/1.onnx": models.dense(1)})
    result = project.laggard("compare")
    assert "Not measured" in result.finding("kept")["note"]
    assert result.finding("broken")["verdict"] == "failed"
    assert result.finding("changed")["base"] > 0


def test_a_link_is_followed_to_its_own_sides_file(project):
    (project.path / "m.onnx").symlink_to("store/real.onnx")
    project.commit({"laggard.toml": CONFIG, "store/real.onnx": models.dense()})
    project.commit({"store/real.onnx": models.dense(layers=5)})
    assert sizes(project.laggard("compare", "HEAD~1", "HEAD")) == expected(4, 5)


@needs_lfs
@pytest.mark.parametrize("where", ["desk", "clone"])
def test_lfs_files_are_resolved(project, tmp_path, monkeypatch, where):
    project.git("lfs", "install", "--local")
    project.git("lfs", "track", "*.onnx")
    base = project.commit({"laggard.toml": CONFIG, "m.onnx": models.dense()})
    project.commit({"m.onnx": models.dense(layers=5)})
    monkeypatch.setenv("GIT_LFS_SKIP_SMUDGE", "1")
    user = shallow_clone(project, tmp_path) if where == "clone" else project
    assert sizes(user.laggard("compare", base, "HEAD")) == expected(4, 5)


def test_each_side_gets_its_own_commit_of_a_submodule(project, tmp_path):
    library = Project.create(tmp_path / "library")
    library.commit({"m.onnx": models.dense()})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "lib")
    project.commit({"laggard.toml": CONFIG.replace("m.onnx", "lib/m.onnx")})
    Project(project.path / "lib").commit({"m.onnx": models.dense(layers=5)})
    project.commit()
    assert sizes(project.laggard("compare", "HEAD~1", "HEAD")) == expected(4, 5)


def test_a_named_interpreter_runs_the_model(project, tmp_path):
    packages = make_venv(tmp_path / "venv")
    (packages / "version.pth").write_text("import onnxruntime; onnxruntime.__version__ = 'theirs'")
    project.write({"laggard.toml": CONFIG + f'python = "{tmp_path}/venv/bin/python"'})
    project.write({"m.onnx": models.dense()})
    assert project.laggard("run").data["evidence"][0]["alone"][0]["runtime"] == "theirs"


def test_a_provider_that_falls_back_to_the_cpu_fails(project, tmp_path):
    packages = make_venv(tmp_path / "venv")
    offer = "lambda: ['CUDAExecutionProvider', 'CPUExecutionProvider']"
    (packages / "z.pth").write_text(f"import onnxruntime as o; o.get_available_providers = {offer}")
    config = CONFIG + f'python = "{tmp_path}/venv/bin/python"\nproviders = ["cuda"]'
    project.write({"laggard.toml": config, "m.onnx": models.dense()})
    assert "but the session runs on CPU" in project.laggard("run").finding()["note"]


@pytest.mark.parametrize("install", ["editable", "copied", "none"])
def test_setup_that_imports_the_users_checkout_is_caught(project, tmp_path, install):
    packages = make_venv(tmp_path / "venv")
    code = "import shutil; shutil.copy('source.bin', 'm.onnx')"
    prefix = "PYTHONPATH=src:$PYTHONPATH" if install == "none" else ""
    setup = f"setup = '{prefix} {tmp_path}/venv/bin/python -m exporter'"
    files = {"src/exporter.py": code, "pyproject.toml": "", "source.bin": models.dense()}
    project.commit({"laggard.toml": CONFIG + setup, **files})
    if install == "copied":
        origin = f'{{"url": "file://{project.path}", "dir_info": {{}}}}'
        info = {"RECORD": "exporter.py,,", "METADATA": "Name: e", "direct_url.json": origin}
        Project(packages).write({f"e-1.dist-info/{name}": text for name, text in info.items()})
        (packages / "exporter.py").write_text(code)
    else:
        (packages / "editable.pth").write_text(str(project.path / "src"))
    result = project.laggard("compare", "HEAD", "HEAD")
    assert result.code == (0 if install == "none" else 3)
    assert ("both sides would run the same code" in result.output) == (install != "none")


def test_one_file_for_both_sides_is_caught(project, tmp_path):
    Project(tmp_path).write({"m.onnx": models.dense()})
    project.commit({"laggard.toml": CONFIG.replace("m.onnx", str(Path(tmp_path, "m.onnx")))})
    assert "Both sides would load the same file" in project.laggard("compare").finding()["note"]


@pytest.mark.parametrize("python", ["", f'python = "{sys.executable}"'])
def test_a_changed_runtime_pin_is_not_left_unmeasured(project, python):
    files = {"laggard.toml": CONFIG + python, "m.onnx": models.dense()}
    project.commit({"requirements.txt": "onnxruntime==1.20.0\nrich==1\n", **files})
    project.write({"requirements.txt": "onnxruntime==1.20.0\nrich==2\n"})
    assert project.laggard("compare").code == 0
    project.write({"requirements.txt": "onnxruntime==1.21.0\nrich==2\n"})
    result = project.laggard("compare")
    assert result.code == 3
    assert "requirements.txt" in result.finding()["note"]
    assert "Set `python`" in result.finding()["note"]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("requirements/gpu.txt", "onnxruntime-gpu >= {}, <2 ; sys_platform == 'linux'"),
        ("pyproject.toml", 'dependencies = ["numpy", "onnxruntime~={}"]'),
        ("pyproject.toml", 'onnxruntime = {{ version = "^{}", optional = true }}'),
        ("uv.lock", 'name = "onnxruntime"\nversion = "{}"'),
        ("Pipfile", 'onnxruntime = "=={}"'),
        ("environment.yml", "  - onnxruntime={}"),
    ],
)
def test_pins_are_found_wherever_people_keep_them(project, file, text):
    project.commit({"laggard.toml": CONFIG, "m.onnx": models.dense(), file: text.format("1.20")})
    project.commit({file: text.format("1.21")})
    assert file in project.laggard("compare", "HEAD~1", "HEAD").finding()["note"]


@pytest.mark.parametrize(
    ("file", "settings", "code"),
    [
        ("constraints.txt", "", 3),
        ("Dockerfile", "", 3),
        ("examples/requirements.txt", "", 0),
        ("constraints.txt", '[run]\npins = "requirements*"', 0),
    ],
)
def test_a_new_pin_counts_where_it_decides_the_runtime(project, file, settings, code):
    files = {"laggard.toml": CONFIG + settings, "m.onnx": models.dense()}
    project.commit({"requirements.txt": "onnxruntime", **files})
    project.write({file: "onnxruntime==1.16"})
    assert project.laggard("compare").code == code


def test_setup_has_the_tags_and_needs_no_unrelated_submodule(project):
    project.commit(
        {"laggard.toml": CONFIG + 'setup = "git describe --tags"', "m.onnx": models.dense()}
    )
    project.write({".gitmodules": '[submodule "theme"]\npath = theme\nurl = ../absent\n'})
    (project.path / "theme").mkdir()
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},theme")
    project.git("tag", "v1", project.commit())
    assert project.laggard("run").code == 0
    project.write({"laggard.toml": CONFIG + 'setup = "cat theme/file"'})
    assert "The submodule theme is missing" in project.laggard("run").finding()["note"]
