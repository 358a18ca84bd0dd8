package dev.sluice.app.admission;

import jakarta.servlet.DispatcherType;
import org.springframework.boot.web.servlet.DelegatingFilterProxyRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
class AdmissionConfiguration {

    /** Tomcat would otherwise build the filter as it starts, and bury an unreachable server's one line in its own errors. */
    @Bean
    DelegatingFilterProxyRegistrationBean admissionFilterRegistration() {
        var registration = new DelegatingFilterProxyRegistrationBean("admissionFilter");
        registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC);
        return registration;
    }
}
