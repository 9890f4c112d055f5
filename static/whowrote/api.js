SwaggerUIBundle({
  url: "/api/schema/",
  dom_id: "#swagger",
  validatorUrl: null,
  requestInterceptor: (request) => {
    request.headers["X-CSRFToken"] = document.getElementById("swagger").dataset.csrf;
    return request;
  },
});
