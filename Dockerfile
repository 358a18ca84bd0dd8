FROM maven:3.9-eclipse-temurin-17 AS build
# Pass -DwithoutBacnet for an image with no GPL code.
ARG MAVEN_SWITCHES=""
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 mvn --batch-mode --quiet -Dquick -Dmaven.test.skip -DwithoutServers $MAVEN_SWITCHES package
RUN java -Djarmode=tools -jar platform-app/target/sluice.jar extract --layers --launcher --destination /layers

FROM eclipse-temurin:25-jre
RUN install -d -o 10001 -g 10001 /var/lib/sluice
WORKDIR /opt/sluice
COPY --from=build /layers/dependencies/ ./
COPY --from=build /layers/spring-boot-loader/ ./
COPY --from=build /layers/snapshot-dependencies/ ./
COPY --from=build /layers/application/ ./
USER 10001:10001
ENV SLUICE_DATA_DIR=/var/lib/sluice
EXPOSE 8080
ENTRYPOINT ["java", "-XX:MaxRAMPercentage=60", "-XX:+ExitOnOutOfMemoryError", "--enable-native-access=ALL-UNNAMED", "org.springframework.boot.loader.launch.PropertiesLauncher"]
CMD ["serve"]
