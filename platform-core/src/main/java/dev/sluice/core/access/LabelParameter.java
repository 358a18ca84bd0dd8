package dev.sluice.core.access;

import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.enums.ParameterIn;
import io.swagger.v3.oas.annotations.media.ArraySchema;
import io.swagger.v3.oas.annotations.media.Schema;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Declares the parameter that {@link Labels#inQuery} reads. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Parameter(
        name = "label",
        in = ParameterIn.QUERY,
        description = "Only devices with this label, such as building:b01. It may be repeated",
        array = @ArraySchema(schema = @Schema(type = "string")))
public @interface LabelParameter {}
