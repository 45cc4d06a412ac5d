<project xmlns="http://maven.apache.org/POM/4.0.0">
  <!-- Names the jars of the broker that `make kafka` and the tests run. -->
  <modelVersion>4.0.0</modelVersion>
  <groupId>poolwatch</groupId>
  <artifactId>test-broker</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>4.4.0</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>1.7.36</version>
    </dependency>
  </dependencies>
</project>
