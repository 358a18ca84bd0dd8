package dev.sluice.app.web;

import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.boot.webmvc.error.ErrorController;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Answers, also as problems, the requests that fail before they reach a route. */
@RestController
class ContainerErrors implements ErrorController {
    @RequestMapping("/error")
    void error(HttpServletRequest request, HttpServletResponse response) {
        if (!response.isCommitted()) {
            int status = request.getAttribute(RequestDispatcher.ERROR_STATUS_CODE) instanceof Integer code ? code : 404;
            throw Problems.ofStatus(
                    status,
                    status == 400
                            ? "The path or a header holds a character that isn't allowed."
                            : "The request could not be handled.");
        }
    }
}
