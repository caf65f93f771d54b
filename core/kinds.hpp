#pragma once

#include <string>
#include <string_view>

namespace kw {

// The resource that objects of `kind` most likely are, where no server or definition says: "Ingress" is "ingresses".
std::string guess_resource(std::string_view kind);

}  // namespace kw
