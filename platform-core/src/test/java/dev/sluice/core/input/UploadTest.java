package dev.sluice.core.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Test;
import org.springframework.http.MediaType;

class UploadTest {

    @Test
    void everyMemberOfAGzipBodyIsReadEvenIfItArrivesLate() throws IOException {
        InputStream body = new SequenceInputStream(gzip("{\"a\":1}\n"), gzip("{\"a\":2}\n"));

        assertThat(IOUtils.toString(new Upload(body, MediaType.APPLICATION_NDJSON, true, 1000).reader()))
                .isEqualTo("{\"a\":1}\n{\"a\":2}\n");
    }

    private static InputStream gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return new ByteArrayInputStream(bytes.toByteArray());
    }
}
