package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.system.Project;
import dev.sluice.testing.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Builds a user's jar of actions from source text, the way that the manual of 0.1.0 said to. */
final class ActionJar {

    private ActionJar() {}

    /** Sources are by class name, all in {@code com.example}. The {@code old} ones compile against the released classes. */
    static Path build(Map<String, String> old, Map<String, String> current) throws IOException {
        Path folder = Scratch.folder();
        String classPath = System.getProperty("java.class.path");
        compile(old, Project.file("plugin-api/src/released/0.1.0.jar") + File.pathSeparator + classPath, folder);
        compile(current, classPath, folder);
        Path imports = Files.createDirectories(folder.resolve("classes/META-INF/spring"))
                .resolve("org.springframework.boot.autoconfigure.AutoConfiguration.imports");
        Files.write(
                imports,
                Stream.of(old, current)
                        .flatMap(sources -> sources.keySet().stream())
                        .map(name -> "com.example." + name)
                        .toList());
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

    private static void compile(Map<String, String> sources, String classPath, Path folder) throws IOException {
        List<String> arguments = new ArrayList<>(List.of(
                "-proc:none", "-cp", classPath, "-d", folder.resolve("classes").toString()));
        for (Map.Entry<String, String> source : sources.entrySet()) {
            arguments.add(Files.writeString(folder.resolve(source.getKey() + ".java"), source.getValue())
                    .toString());
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();
    }
}
