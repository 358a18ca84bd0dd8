package dev.sluice.system;

import dev.sluice.testing.Programs;
import dev.sluice.testing.Scratch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A certificate and its key, as PEM files that openssl made. */
public record Certificate(Path file, Path key) {
    /** Signed by itself, for the address 127.0.0.1 and any further names, such as {@code DNS:billing}. */
    public static Certificate selfSigned(String name, String... furtherNames) {
        return make(name, furtherNames, List.of());
    }

    public Certificate issue(String name) {
        return make(name, new String[0], List.of("-CA", file.toString(), "-CAkey", key.toString()));
    }

    private static Certificate make(String name, String[] furtherNames, List<String> signer) {
        Path folder = Scratch.folder();
        var made = new Certificate(folder.resolve("certificate.pem"), folder.resolve("key.pem"));
        String names = Stream.concat(Stream.of(furtherNames), Stream.of("IP:127.0.0.1"))
                .collect(Collectors.joining(","));
        var command =
                new ArrayList<>(List.of(Project.program("openssl").toString(), "req", "-x509", "-nodes", "-days", "2"));
        Collections.addAll(
                command, "-newkey", "rsa:2048", "-subj", "/CN=" + name, "-addext", "subjectAltName=" + names);
        Collections.addAll(command, "-keyout", made.key.toString(), "-out", made.file.toString());
        command.addAll(signer);
        Programs.run(new ProcessBuilder(command));
        return made;
    }
}
