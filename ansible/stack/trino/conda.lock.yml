# Trino 476 needs Java 24.
- channel: conda-forge
  subdir: linux-64
  file: openjdk-24.0.2-h5755bd7_0.conda
  sha256: 1080419a2f5fca5a5a5b47688a9941d6e26e43c15405f93513e18154171530f1
