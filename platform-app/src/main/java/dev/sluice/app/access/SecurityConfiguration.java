package dev.sluice.app.access;

import dev.sluice.core.problem.Problem;
import dev.sluice.iot.pipeline.push.LineProtocolController;
import jakarta.servlet.DispatcherType;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.config.ObjectPostProcessor;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.AnonymousAuthenticationFilter;
import org.springframework.security.web.header.HeaderWriterFilter;
import org.springframework.web.servlet.HandlerExceptionResolver;

@Configuration(proxyBeanMethods = false)
class SecurityConfiguration {
    /** The hash is that of the style in Swagger UI's logo. */
    private static final String POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self' 'sha256-RL3ie0nH+Lzz2YNqQN83mnU0J1ot4QL7b99vMdIX99w='; img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

    @Bean
    SecurityFilterChain filters(
            HttpSecurity http,
            Callers callers,
            @Qualifier("handlerExceptionResolver") HandlerExceptionResolver problems,
            ObjectProvider<OidcSignIn> people) {
        people.ifAvailable(signIn -> signIn.addTo(http));
        return http
                // Keys need no CSRF token, and SignInFilter demands one of sessions.
                .csrf(AbstractHttpConfigurer::disable)
                .logout(AbstractHttpConfigurer::disable)
                .requestCache(AbstractHttpConfigurer::disable)
                .sessionManagement(AbstractHttpConfigurer::disable)
                .headers(headers -> headers.contentSecurityPolicy(policy -> policy.policyDirectives(POLICY))
                        .addObjectPostProcessor(new EagerHeaders()))
                .addFilterBefore(new SignInFilter(callers, problems), AnonymousAuthenticationFilter.class)
                .authorizeHttpRequests(
                        requests -> requests.dispatcherTypeMatchers(DispatcherType.ASYNC, DispatcherType.ERROR)
                                .permitAll()
                                .requestMatchers("/actuator/health/**")
                                .permitAll()
                                .requestMatchers("/api/v1/admin/**", "/actuator/**")
                                .hasAuthority(SignedIn.ADMIN)
                                .requestMatchers("/api/**", "/uplink/**", LineProtocolController.V1)
                                .authenticated()
                                .anyRequest()
                                .permitAll())
                .exceptionHandling(refusals -> refusals.authenticationEntryPoint(
                                (request, response, cause) -> problems.resolveException(
                                        request,
                                        response,
                                        null,
                                        Problem.of(
                                                401,
                                                "unauthorized",
                                                "This needs a key. Send it as Authorization: Bearer KEY.")))
                        .accessDeniedHandler((request, response, cause) -> problems.resolveException(
                                request,
                                response,
                                null,
                                Problem.of(403, "admin-required", "This route needs an admin key."))))
                .build();
    }

    /** Headers that are added as the request's thread leaves would race with an event stream's first write. */
    private static final class EagerHeaders implements ObjectPostProcessor<HeaderWriterFilter> {
        @Override
        public <F extends HeaderWriterFilter> F postProcess(F filter) {
            filter.setShouldWriteHeadersEagerly(true);
            return filter;
        }
    }
}
