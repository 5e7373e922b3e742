"""Rewrite the list of jars that make up the private Neo4j, with their SHA-256 sums.

For maintainers, after changing a version below. It needs Maven and a JDK; users need neither.
"""

import hashlib
import subprocess
import tempfile
from pathlib import Path

NEO4J = "5.26.30"
BROWSER = "5.24.0"  # the last one published as a Maven artifact
PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"
PINS = Path(__file__).parents[1] / "graph_loader" / "reverie_graph" / "local_neo4j" / "jars.txt"

POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>reverie</groupId><artifactId>private-neo4j</artifactId><version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{NEO4J}</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId><version>{BROWSER}</version>
    </dependency>
  </dependencies>
</project>"""


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "pom.xml").write_text(POM, encoding="utf-8")
        options = ["-DincludeScope=runtime", "-DoutputDirectory=jars", "-Dmdep.useRepositoryLayout=true"]
        maven = ["mvn", "--batch-mode", "--quiet", "--strict-checksums"]
        subprocess.run([*maven, f"{PLUGIN}:copy-dependencies", *options], cwd=scratch, check=True)
        folder = Path(scratch, "jars")
        lines = [
            f"{hashlib.sha256(jar.read_bytes()).hexdigest()}  {jar.relative_to(folder).as_posix()}\n"
            for jar in sorted(folder.rglob("*.jar"))
        ]
    PINS.write_text("".join(lines), encoding="utf-8", newline="\n")
    print(f"Pinned {len(lines)} jars in {PINS.name}")


if __name__ == "__main__":
    main()
