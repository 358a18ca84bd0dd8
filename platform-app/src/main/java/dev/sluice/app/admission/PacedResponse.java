package dev.sluice.app.admission;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;

/** A response whose body is written under a {@link ClientPace}. */
final class PacedResponse extends HttpServletResponseWrapper {
    private final ClientPace pace;

    PacedResponse(HttpServletResponse response, ClientPace pace) {
        super(response);
        this.pace = pace;
    }

    @Override
    public ServletOutputStream getOutputStream() throws IOException {
        ServletOutputStream body = super.getOutputStream();
        return new ServletOutputStream() {
            @Override
            public void write(int octet) throws IOException {
                write(new byte[] {(byte) octet}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                pace.write(length, () -> {
                    body.write(bytes, offset, length);
                    return length;
                });
            }

            @Override
            public void flush() throws IOException {
                pace.write(0, () -> {
                    body.flush();
                    return 0;
                });
            }

            @Override
            public void close() throws IOException {
                pace.write(0, () -> {
                    body.close();
                    return 0;
                });
            }

            @Override
            public boolean isReady() {
                return body.isReady();
            }

            @Override
            public void setWriteListener(WriteListener listener) {
                body.setWriteListener(listener);
            }
        };
    }
}
