package dev.sluice.app.web;

import dev.sluice.app.access.ScopeCheck;
import dev.sluice.core.access.Caller;
import dev.sluice.core.access.ForWorkers;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import io.swagger.v3.oas.models.Components;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.PathItem;
import io.swagger.v3.oas.models.info.Info;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.IntegerSchema;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.media.StringSchema;
import io.swagger.v3.oas.models.parameters.HeaderParameter;
import io.swagger.v3.oas.models.parameters.Parameter;
import io.swagger.v3.oas.models.parameters.QueryParameter;
import io.swagger.v3.oas.models.responses.ApiResponse;
import io.swagger.v3.oas.models.security.SecurityRequirement;
import io.swagger.v3.oas.models.security.SecurityScheme;
import io.swagger.v3.oas.models.servers.Server;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springdoc.core.customizers.OpenApiCustomizer;
import org.springdoc.core.customizers.OperationCustomizer;
import org.springdoc.core.utils.SpringDocUtils;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.StringUtils;

/** Adds to the OpenAPI document what every route has in common: its key, its scope, paging and problems. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnRole(Role.API)
class OpenApiConfiguration {
    private static final String SCOPE = "x-scope";
    private static final String WORKER = "worker";

    static {
        SpringDocUtils.getConfig().addRequestWrapperToIgnore(Caller.class, PageRequest.class);
    }

    @Bean
    OpenAPI sluiceApi() {
        return new OpenAPI()
                .info(
                        new Info()
                                .title("Sluice")
                                .version("v1")
                                .description(
                                        "Bulk actions and device values. Errors are RFC 9457 problems. Clients must tolerate new fields and enum values."))
                .addServersItem(new Server().url("/"))
                .addSecurityItem(new SecurityRequirement().addList("key"))
                .components(new Components()
                        .addSecuritySchemes(
                                "key",
                                new SecurityScheme()
                                        .type(SecurityScheme.Type.HTTP)
                                        .scheme("bearer")));
    }

    @Bean
    OperationCustomizer scopesAndPaging() {
        return (operation, route) -> {
            operation.addExtension(
                    SCOPE,
                    route.hasMethodAnnotation(ForWorkers.class) ? WORKER : WireNames.of(ScopeCheck.neededBy(route)));
            if (List.of(route.getMethod().getParameterTypes()).contains(PageRequest.class)) {
                operation.addParametersItem(new QueryParameter()
                        .name("limit")
                        .schema(new IntegerSchema()
                                ._default(PageRequest.DEFAULT_LIMIT)
                                .minimum(BigDecimal.ONE)
                                .maximum(BigDecimal.valueOf(PageRequest.MAX_LIMIT))));
                operation.addParametersItem(new QueryParameter()
                        .name("cursor")
                        .description("The next field of the previous page")
                        .schema(new StringSchema()));
            }
            return operation;
        };
    }

    @Bean
    OpenApiCustomizer keysAndProblems() {
        return api -> {
            api.getComponents()
                    .addResponses(
                            "Problem",
                            new ApiResponse()
                                    .description("A refusal, with its cause")
                                    .content(new Content()
                                            .addMediaType(
                                                    "application/problem+json",
                                                    new MediaType().schema(new Schema<>().$ref("Problem")))));
            api.getComponents()
                    .addParameters(
                            "Tenant",
                            new HeaderParameter()
                                    .name("Sluice-Tenant")
                                    .description("The tenant that an admin key acts for")
                                    .schema(new StringSchema()));
            api.getPaths()
                    .forEach((path, item) -> item.readOperationsMap().forEach((method, operation) -> {
                        operation.setOperationId(idOf(method, path));
                        describe(operation, path.startsWith("/api/v1/admin/"));
                    }));
        };
    }

    /** Generated clients name their methods after it, so it follows the route and not our code. */
    private static String idOf(PathItem.HttpMethod method, String path) {
        return Stream.of(path.replace("/api/v1/", "").replace("{", "by/").split("\\W+"))
                .map(StringUtils::capitalize)
                .collect(Collectors.joining("", method.name().toLowerCase(Locale.ROOT), ""));
    }

    private static void describe(Operation operation, boolean adminOnly) {
        // The generator gives an enum's default by its Java name.
        Stream.ofNullable(operation.getParameters())
                .flatMap(List::stream)
                .map(Parameter::getSchema)
                .filter(schema -> schema != null && schema.getEnum() != null && schema.getDefault() != null)
                .forEach(schema ->
                        schema.setDefault(schema.getDefault().toString().toLowerCase(Locale.ROOT)));
        if (adminOnly) {
            operation.addExtension(SCOPE, "admin");
        } else {
            operation.addParametersItem(new HeaderParameter().$ref("Tenant"));
        }
        String needs = adminOnly
                ? "Needs an admin key."
                : WORKER.equals(operation.getExtensions().get(SCOPE))
                        ? "Needs a worker key of the action."
                        : "Needs the `" + operation.getExtensions().get(SCOPE) + "` scope.";
        operation.setDescription(
                operation.getDescription() == null ? needs : operation.getDescription() + "\n\n" + needs);
        operation.getResponses().addApiResponse("default", new ApiResponse().$ref("Problem"));
    }
}
