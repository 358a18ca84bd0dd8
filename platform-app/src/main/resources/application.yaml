spring:
  application:
    name: sluice
  main:
    banner-mode: "off"
    log-startup-info: false
  autoconfigure:
    exclude: org.springframework.boot.security.autoconfigure.UserDetailsServiceAutoConfiguration
  datasource:
    hikari:
      pool-name: sluice
      maximum-pool-size: 24
      minimum-idle: 2
      connection-timeout: 10000
      validation-timeout: 1000
      initialization-fail-timeout: -1
      connection-init-sql: SET jit = off
      data-source-properties:
        ApplicationName: sluice
        connectTimeout: 5
        tcpKeepAlive: true
        # Bounds the wait for a server that vanished without a reset, yet outlasts cancelling the largest group.
        socketTimeout: 600
        # Otherwise a constraint's error quotes the row, secrets included.
        logServerErrorDetail: false
  data:
    redis:
      timeout: 5s
      connect-timeout: 3s
      repositories:
        enabled: false
      lettuce:
        # Only blocking reads, pipelines and transactions take a pooled connection.
        pool:
          max-active: 512
          max-idle: 64
          max-wait: 2s
        cluster:
          refresh:
            period: 5s
  mail:
    # Without these, JavaMail waits for ever.
    properties:
      mail.smtp.connectiontimeout: 10000
      mail.smtp.timeout: 25000
      mail.smtp.writetimeout: 25000
      mail.smtps.connectiontimeout: 10000
      mail.smtps.timeout: 25000
      mail.smtps.writetimeout: 25000
      mail.smtp.starttls.enable: true
  mvc:
    formcontent:
      filter:
        enabled: false
    async:
      request-timeout: -1
  servlet:
    multipart:
      enabled: false
  task:
    execution:
      pool:
        # Streamed downloads each hold a thread.
        core-size: 64
        queue-capacity: 1000
  lifecycle:
    timeout-per-shutdown-phase: 20s

server:
  tomcat:
    # The longest that a client may be silent, and the grace that a slow one gets.
    connection-timeout: 60s
    threads:
      max: 640
    max-keep-alive-requests: -1
    # Event streams, pulls and waits for a group may each hold 4,000.
    max-connections: 16384

management:
  endpoints:
    web:
      exposure:
        include: health,prometheus
      discovery:
        enabled: false
  endpoint:
    health:
      probes:
        enabled: true
      group:
        readiness:
          include: readinessState,servers
  health:
    db:
      enabled: false
    redis:
      enabled: false
    mail:
      enabled: false
  observations:
    enable:
      spring.security: false
      spring.integration: false
      lettuce: false
  # These apply only with SLUICE_TRACES_URL.
  tracing:
    sampling:
      probability: 1
    baggage:
      enabled: false
  opentelemetry:
    # Variables that a cluster sets for every pod must not send anything elsewhere.
    map-environment-variables: false

springdoc:
  api-docs:
    version: openapi_3_0
    enabled: true
  swagger-ui:
    enabled: true
    disable-swagger-default-url: true
  paths-to-match: /api/v1/**
  default-produces-media-type: application/json
  writer-with-order-by-keys: true

logging:
  pattern:
    correlation: ""
  level:
    root: warn
    dev.sluice: info
    # Sluice reports an outage once; these would report it for every connection.
    com.zaxxer.hikari.pool: error
    io.lettuce.core.protocol: error
    # It would log the text of an item that is refused.
    com.networknt.schema.keyword.PatternValidator: "off"
    # At shutdown it warns of the Pub/Sub connections, which are left for it to close.
    org.springframework.data.redis.connection.lettuce.LettucePoolingConnectionProvider: error
    # It repeats a failed start's cause, wrapped in every bean on the way to it.
    org.springframework.boot.web.server.servlet.context: error
