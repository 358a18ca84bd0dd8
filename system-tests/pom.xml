<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.sluice</groupId>
    <artifactId>sluice</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>system-tests</artifactId>
  <description>Tests and drills of the whole system, which run the real jar</description>

  <properties>
    <test.forks>3</test.forks>
    <!-- These tests take their libraries from the application. -->
    <mdep.analyze.skip>true</mdep.analyze.skip>
  </properties>

  <dependencies>
    <dependency>
      <!-- So that the jar is built first. It brings the libraries that the tests share with it. -->
      <groupId>dev.sluice</groupId>
      <artifactId>platform-app</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.sluice</groupId>
      <artifactId>test-support</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.openapitools.openapidiff</groupId>
      <artifactId>openapi-diff-core</artifactId>
      <version>2.1.7</version>
      <scope>test</scope>
      <!-- The javax builds of the swagger classes would clash with springdoc's jakarta ones. -->
      <exclusions>
        <exclusion>
          <groupId>io.swagger.core.v3</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.standardwebhooks</groupId>
      <artifactId>standardwebhooks</artifactId>
      <version>1.3.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.microsoft.playwright</groupId>
      <artifactId>playwright</artifactId>
      <version>1.64.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-suite</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry.proto</groupId>
      <artifactId>opentelemetry-proto</artifactId>
      <version>1.9.0-alpha</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <properties>
            <configurationParameters>jqwik.database=</configurationParameters>
          </properties>
          <!-- Tests of the jar mostly wait, so several run at once. -->
          <forkCount>${test.forks}</forkCount>
          <runOrder>alphabetical</runOrder>
          <systemPropertyVariables>
            <!-- Without the sign, Maven takes the placeholder for one of its own and leaves it empty. -->
            <sluice.port-range>+${surefire.forkNumber}</sluice.port-range>
            <sluice.jar>${project.basedir}/../platform-app/target/sluice.jar</sluice.jar>
            <sluice.version>${project.version}</sluice.version>
            <sluice.root>${project.basedir}/..</sluice.root>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <configuration>
          <skip>true</skip>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Faults on real processes, and checks against other people's protocol stacks, in place of the usual tests. -->
    <profile>
      <id>drills</id>
      <properties>
        <test.forks>2</test.forks>
      </properties>
      <!-- Only so that these are built first. Their classes stay off the class path. -->
      <dependencies>
        <dependency>
          <groupId>com.example</groupId>
          <artifactId>example-plugin</artifactId>
          <version>1.0</version>
          <type>pom</type>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>com.example</groupId>
          <artifactId>example-client</artifactId>
          <version>1.0</version>
          <type>pom</type>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <configuration>
              <systemPropertyVariables>
                <sluice.unpacked>true</sluice.unpacked>
              </systemPropertyVariables>
              <includes>
                <include>**/*Drill.java</include>
                <include>**/*Interop.java</include>
              </includes>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
