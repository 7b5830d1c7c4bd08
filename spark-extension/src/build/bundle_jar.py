"""Builds the jar with Maven, and puts it in the wheel."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleJar(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        jar = root / f"spark-extension/target/arraylane-spark_2.13-{self.metadata.version}.jar"
        sources = [*root.glob("*/src/main/java/**/*.java"), *root.glob("**/pom.xml")]
        if not jar.exists() or any(each.stat().st_mtime > jar.stat().st_mtime for each in sources):
            maven = shutil.which("mvn")
            if maven is None:
                raise RuntimeError("Building Arraylane needs JDK 17 or later, and mvn on the PATH")
            modules = ["-pl", "spark-extension", "-am"]
            subprocess.run(
                [maven, "-q", "-B", *modules, "-Dmaven.test.skip", "package"], cwd=root, check=True
            )
        build_data["force_include"][str(jar)] = f"arraylane/{jar.name}"
