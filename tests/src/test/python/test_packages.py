"""What would be published. `tests/check-python` builds it first."""

import tarfile
import zipfile
from xml.etree import ElementTree

import arraylane
from conftest import ROOT

BUILT = ROOT / "tests/target/wheels"


def test_the_wheel_is_typed_licensed_and_holds_only_our_jar():
    with zipfile.ZipFile(next(BUILT.glob("*.whl"))) as wheel:
        assert "arraylane/py.typed" in wheel.namelist()
        assert any(name.endswith("licenses/LICENSE") for name in wheel.namelist())
    with zipfile.ZipFile(arraylane.jar_path()) as jar:
        assert "META-INF/LICENSE" in jar.namelist()
        classes = [name for name in jar.namelist() if name.endswith(".class")]
    assert classes and all(name.startswith("io/arraylane/") for name in classes)


def test_the_source_distribution_has_all_that_builds_the_wheel():
    with tarfile.open(next(BUILT.glob("*.tar.gz"))) as sdist:
        held = {name.split("/", 1)[1] for name in sdist.getnames()}
    patterns = "pom.xml", "*/pom.xml", ".mvn/*", "*/src/main/**/*.java", "spark-*/src/**/*.py"
    needed = {str(path.relative_to(ROOT)) for each in patterns for path in ROOT.glob(each)}
    assert needed | {"LICENSE", "README.md", "pyproject.toml"} <= held
    assert not [name for name in held if "target/" in name or name.endswith(".jar")]


def test_the_published_pom_describes_the_jar_and_needs_no_other():
    """Our other modules are inside the jar, so `--packages` must not look for them."""
    pom = ElementTree.parse(ROOT / "spark-extension/dependency-reduced-pom.xml")
    assert pom.findtext("{*}name") and pom.findtext("{*}description")
    scopes = {each.findtext("{*}scope") for each in pom.findall("{*}dependencies/{*}dependency")}
    assert scopes == {"provided", "test"}
