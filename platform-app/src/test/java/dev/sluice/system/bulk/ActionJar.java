package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.tools.ToolProvider;

/** Builds a user's jar of actions from source text. */
final class ActionJar {

    private ActionJar() {}

    /** {@code sources} are by class name, all in {@code com.example}. */
    static Path build(Map<String, String> sources) throws IOException {
        Path folder = Scratch.folder();
        List<String> arguments = new ArrayList<>(List.of(
                "-proc:none",
                "-cp",
                System.getProperty("java.class.path"),
                "-d",
                folder.resolve("classes").toString()));
        for (Map.Entry<String, String> source : sources.entrySet()) {
            arguments.add(Files.writeString(folder.resolve(source.getKey() + ".java"), source.getValue())
                    .toString());
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();
        Path imports = Files.createDirectories(folder.resolve("classes/META-INF/spring"))
                .resolve("org.springframework.boot.autoconfigure.AutoConfiguration.imports");
        Files.write(
                imports,
                sources.keySet().stream().map(name -> "com.example." + name).toList());
        Path jar = folder.resolve("my-actions.jar");
        assertThat(java.util.spi.ToolProvider.findFirst("jar")
                        .orElseThrow()
                        .run(
                                System.out,
                                System.err,
                                "cf",
                                jar.toString(),
                                "-C",
                                folder.resolve("classes").toString(),
                                "."))
                .isZero();
        return jar;
    }

    /** The example in the manual, as it is printed there. */
    static String documentedExample() throws IOException {
        String manual = Files.readString(Path.of(System.getProperty("sluice.root"), "docs", "bulk-actions.md"));
        int start = manual.indexOf("package com.example;");
        return manual.substring(start, manual.indexOf("```", start));
    }
}
