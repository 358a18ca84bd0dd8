package dev.sluice.local;

import static java.util.Objects.requireNonNull;

import java.io.BufferedInputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.compressors.xz.XZCompressorInputStream;

/** Chooses a PostgreSQL: the machine's own if it fits, otherwise the one in the jar. */
final class PostgresPrograms {
    private static final int OLDEST = 15;
    private static final int BUNDLED = 17;
    private static final Pattern VERSION = Pattern.compile("\\(PostgreSQL\\) (\\d+)");

    private PostgresPrograms() {}

    /** Returns the folder of {@code initdb} and {@code postgres}. A data folder opens only with the major version that made it. */
    static Path find(Path data, Path unpackInto, boolean bundledOnly) throws IOException {
        Path versionFile = data.resolve("PG_VERSION");
        int needed = Files.exists(versionFile)
                ? Integer.parseInt(Files.readString(versionFile).strip())
                : 0;
        for (Path bin : bundledOnly ? List.<Path>of() : installed()) {
            int major = major(bin);
            if (needed == 0 ? major >= OLDEST : major == needed) {
                return bin;
            }
        }
        if (needed != 0 && needed != BUNDLED) {
            throw new LocalServiceException(data + " was made by PostgreSQL " + needed
                    + ", which isn't installed. Install it, or put its bin folder on the PATH.");
        }
        return unpack(unpackInto.resolve("postgres-" + BUNDLED)).resolve("bin");
    }

    private static List<Path> installed() throws IOException {
        List<Path> bins = new ArrayList<>();
        for (Path initdb : Commands.onPath("initdb").toList()) {
            bins.add(requireNonNull(initdb.toRealPath().getParent()));
        }
        for (String parent : List.of("/usr/lib/postgresql", "/opt/homebrew/opt", "/usr/local/opt", "/usr")) {
            Stream.of(Objects.requireNonNullElse(new File(parent).list(), new String[0]))
                    .filter(name -> name.matches("(postgresql@|pgsql-)?\\d+"))
                    .sorted(Comparator.reverseOrder())
                    .forEach(name -> bins.add(Path.of(parent, name, "bin")));
        }
        return bins;
    }

    private static int major(Path bin) {
        Matcher version =
                VERSION.matcher(Commands.attempt(bin.resolve("postgres").toString(), "--version")
                        .orElse(""));
        return version.find() ? Integer.parseInt(version.group(1)) : -1;
    }

    private static Path unpack(Path home) throws IOException {
        if (Files.exists(home)) {
            return home;
        }
        Path draft = home.resolveSibling(home.getFileName() + ".draft");
        Commands.deleteTree(draft);
        Platform platform = Platform.current();
        String archive = "/postgres-" + platform.os() + "-" + (platform.arm() ? "arm_64" : "x86_64") + ".txz";
        try (TarArchiveInputStream tar = new TarArchiveInputStream(
                new XZCompressorInputStream(new BufferedInputStream(Commands.bundled(archive))))) {
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                Path file = entry.resolveIn(draft);
                Files.createDirectories(entry.isDirectory() ? file : file.getParent());
                if (entry.isSymbolicLink()) {
                    Files.createSymbolicLink(file, Path.of(entry.getLinkName()));
                } else if (!entry.isDirectory()) {
                    Files.copy(tar, file);
                    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
                }
            }
        }
        return Files.move(draft, home);
    }
}
