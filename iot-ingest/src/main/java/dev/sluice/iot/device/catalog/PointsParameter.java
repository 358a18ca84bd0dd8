package dev.sluice.iot.device.catalog;

import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.enums.ParameterIn;
import io.swagger.v3.oas.annotations.media.ArraySchema;
import io.swagger.v3.oas.annotations.media.Schema;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Declares the parameter that {@link PointPattern#inQuery} reads. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Parameter(
        name = "points",
        in = ParameterIn.QUERY,
        description = "device/point, which may be repeated, or a JSON array of patterns",
        array = @ArraySchema(schema = @Schema(type = "string")))
public @interface PointsParameter {}
