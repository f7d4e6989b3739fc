<?xml version="1.0" encoding="UTF-8"?>
<!-- Trino's server, and what Spark needs to read Iceberg. Only `with trino` downloads them. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>harness</groupId>
  <artifactId>trino</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <!-- The whole server, since the plugins' own archives lack HDFS. -->
    <dependency>
      <groupId>io.trino</groupId><artifactId>trino-server</artifactId>
      <version>476</version><type>tar.gz</type>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <!-- The last release that runs on Java 8. -->
    <dependency>
      <groupId>org.apache.iceberg</groupId><artifactId>iceberg-spark-runtime-3.5_2.12</artifactId>
      <version>1.6.1</version>
    </dependency>
  </dependencies>
</project>
