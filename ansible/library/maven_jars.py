"""Download the jars of a Maven project."""

from __future__ import annotations

import ssl
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule
from cryptography import x509
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, pkcs12

DOCUMENTATION = """
module: maven_jars
short_description: Download the jars of a Maven project
description:
  - Copies the runtime dependencies of each Maven module into a folder with the module's name.
  - Maven does the download, so the user's mirrors and proxies apply.
  - Every file must match its SHA-256 in the project's C(checksums.sha256). This includes the POMs
    and Maven's own plugins.
  - Run it on the controller. It always reports a change.
options:
  project:
    description: The folder with C(pom.xml) and C(checksums.sha256).
    type: path
    required: true
  jdk:
    description: The folder with Java and Maven.
    type: path
    required: true
  dest:
    description: The folder to copy the jars into.
    type: path
    required: true
  scratch:
    description: An existing folder for Maven's repository and temporary files.
    type: path
    required: true
  record:
    description: Write C(checksums.sha256) from the downloads, instead of checking them against it.
    type: bool
    default: false
"""

GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
CHECK = "-Daether.artifactResolver.postProcessor.trustedChecksums"
SUMS = "-Daether.trustedChecksumsSource.summaryFile"


def trust_options(scratch: Path) -> list[str]:
    """Give the JDK the system's certificates, which a proxy or a mirror may need."""
    bundle = ssl.get_default_verify_paths().cafile
    if not bundle:
        return []
    certificates = x509.load_pem_x509_certificates(Path(bundle).read_bytes())
    entries = [
        pkcs12.PKCS12Certificate(each, b"%d" % number) for number, each in enumerate(certificates)
    ]
    store = scratch / "trust.p12"
    store.write_bytes(pkcs12.serialize_java_truststore(entries, BestAvailableEncryption(b"public")))
    return [f"-Djavax.net.ssl.trustStore={store}", "-Djavax.net.ssl.trustStorePassword=public"]


def check_options(project: Path) -> list[str]:
    return [
        *(f"{CHECK}=true", f"{CHECK}.checksumAlgorithms=SHA-256", f"{CHECK}.failIfMissing=true"),
        *(f"{SUMS}=true", f"{SUMS}.originAware=false", f"{SUMS}.basedir={project}"),
    ]


def checksums(module: AnsibleModule, repository: Path) -> str:
    files = sorted(file for file in repository.rglob("*") if file.suffix in (".jar", ".pom", ".gz"))
    return "".join(
        f"{module.sha256(str(file))}  {file.relative_to(repository)}\n" for file in files
    )


def main() -> None:
    paths = ("project", "jdk", "dest", "scratch")
    module = AnsibleModule(
        {name: {"type": "path", "required": True} for name in paths}
        | {"record": {"type": "bool", "default": False}}
    )
    project, jdk, dest, scratch = (Path(module.params[name]) for name in paths)
    recording = module.params["record"]
    java = ["-XX:-UsePerfData", f"-Djava.io.tmpdir={scratch}", *trust_options(scratch)]
    command = [
        *(f"{jdk}/bin/mvn", "--batch-mode", "--quiet", "--ignore-transitive-repositories"),
        *(f"--file={project}/pom.xml", f"-Dmaven.repo.local={scratch}/repository"),
        "-Daether.dependencyCollector.impl=bf",  # fetches POMs in parallel
        *([] if recording else check_options(project)),
        *("package", f"-Dharness.lib={dest}"),  # for a Maven module that builds its own jar
        *(GOAL, "-DincludeScope=runtime", f"-DoutputDirectory={dest}/${{project.artifactId}}"),
    ]
    status, output, errors = module.run_command(
        command,
        environ_update={"JAVA_HOME": str(jdk), "MAVEN_OPTS": " ".join(java)},
        expand_user_and_vars=False,
    )
    if status:
        module.fail_json(
            msg=f"Maven could not get the jars: {(output or errors).strip()[:700]}\n"
            "Check the network and ~/.m2/settings.xml, then start again. A file whose checksum "
            "differs is never kept."
        )
    if recording:
        (project / "checksums.sha256").write_text(checksums(module, scratch / "repository"))
    module.exit_json(changed=True)


if __name__ == "__main__":
    main()
