<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.arraylane</groupId>
    <artifactId>arraylane-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>arraylane-native-kernels</artifactId>
  <name>Arraylane kernels and vector core</name>

  <properties>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compilerArgs combine.children="append">
            <arg>--add-modules=jdk.incubator.vector</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <forkCount>2</forkCount>
        </configuration>
        <executions>
          <!-- A machine with wide registers can also run the kernels as narrower ones do. -->
          <execution>
            <id>128-bit</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <argLine>${vector.module} -XX:MaxVectorSize=16 -XX:-UseFMA</argLine>
              <excludes>
                <exclude>**/PruningTest.java</exclude>
              </excludes>
            </configuration>
          </execution>
          <execution>
            <id>256-bit</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <argLine>${vector.module} -XX:MaxVectorSize=32</argLine>
              <excludes>
                <exclude>**/PruningTest.java</exclude>
              </excludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
