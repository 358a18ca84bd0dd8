<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.sluice</groupId>
    <artifactId>sluice</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>iot-bacnet</artifactId>
  <description>The BACnet/IP driver, apart because BACnet4J is GPL-3.0</description>

  <dependencies>
    <dependency>
      <groupId>dev.sluice</groupId>
      <artifactId>iot-ingest</artifactId>
    </dependency>
    <dependency>
      <groupId>net.solarnetwork.external</groupId>
      <artifactId>net.solarnetwork.external.bacnet4j</artifactId>
      <version>6.0.0.SN01</version>
    </dependency>
    <dependency>
      <groupId>dev.sluice</groupId>
      <artifactId>platform-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.sluice</groupId>
      <artifactId>plugin-api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.sluice</groupId>
      <artifactId>test-support</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.sluice</groupId>
      <artifactId>local-services</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
