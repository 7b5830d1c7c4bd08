<?xml version="1.0" encoding="UTF-8"?>
<!-- The jars of one Spark, and optionally of one plug-in, for the JVMs that tests and benchmarks start. -->
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.arraylane</groupId>
  <artifactId>arraylane-test-runtime</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <version>${spark}</version>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>plugin</id>
      <activation>
        <property>
          <name>plugin.group</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>${plugin.group}</groupId>
          <artifactId>${plugin.artifact}</artifactId>
          <version>${plugin.version}</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
