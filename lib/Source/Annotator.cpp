//===- Annotator.cpp - Puts types into the AST as annotations -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The code generator then writes them into the IR. In effect,
///
///   MASKED void step(MASK_SECRET void *v) { struct sponge *s = v; s->at++; }
///
/// becomes, with K1 to K3 standing for the keys of the types:
///
///   [[type K1]] MASKED void step([[parameter K2 v]] MASK_SECRET void *v) {
///     struct sponge *s = annotate(v, "conversion K3");
///     (*annotate(&s->at, "field K3 0"))++;
///   }
///   [[table {"K1": void, "K2": pointer to K1, "K3": struct sponge {...}}]]

#include "Annotator.h"
#include "TypeWriter.h"

#include "maskpass/Frontend/AnnotationTexts.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace maskpass {
namespace {

const RecordDecl *recordBehind(QualType Pointer) {
  if (!Pointer->isPointerType() || Pointer->getPointeeType().hasAddressSpace())
    return nullptr;
  const RecordDecl *Record = Pointer->getPointeeType()->getAsRecordDecl();
  return Record ? Record->getDefinition() : nullptr;
}

/// What Pointer is the address of, if it is written as `&x` or as an array.
const Expr *objectBehind(const Expr *Pointer) {
  const Expr *Inner = Pointer->IgnoreParenCasts();
  if (const auto *Address = dyn_cast<UnaryOperator>(Inner);
      Address && Address->getOpcode() == UO_AddrOf)
    return Address->getSubExpr()->IgnoreParens();
  return Inner->getType()->isArrayType() ? Inner : nullptr;
}

class Annotator : public ASTConsumer {
public:
  explicit Annotator(std::function<void(Decl *)> Emit)
      : Emit(std::move(Emit)) {}

  void Initialize(ASTContext &Given) override {
    Context = &Given;
    Types.emplace(Given);
  }

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (Decl *D : Group)
      visitAll(*D);
    return true;
  }

  void HandleInlineFunctionDefinition(FunctionDecl *F) override {
    visitAll(*F);
  }

  void HandleTranslationUnit(ASTContext &) override {
    if (hasFailed())
      return;
    const std::string Table = Types->table();
    if (Table.empty())
      return;
    auto *Holder =
        VarDecl::Create(*Context, Context->getTranslationUnitDecl(), {}, {},
                        &Context->Idents.get("maskpass.types"), Context->CharTy,
                        nullptr, SC_Static);
    Holder->setInit(ImplicitCastExpr::Create(*Context, Context->CharTy,
                                             CK_IntegralCast, zero(), nullptr,
                                             VK_PRValue, {}));
    Holder->addAttr(UsedAttr::CreateImplicit(*Context));
    Holder->addAttr(NoDebugAttr::CreateImplicit(*Context));
    note(*Holder, TableNote, Table);
    Emit(Holder);
  }

private:
  bool hasFailed() const {
    return Context->getDiagnostics().hasErrorOccurred();
  }

  void note(Decl &D, StringRef Kind, const Twine &Words) {
    const std::string Text = (Kind + " " + Words).str();
    if (!hasAnnotation(D, Text))
      D.addAttr(AnnotateAttr::CreateImplicit(*Context, Text, nullptr, 0));
  }

  /// Functions of a precompiled header are only found through their callers.
  void visitAll(Decl &First) {
    for (Work = {&First}; !Work.empty() && !hasFailed();)
      visit(*Work.pop_back_val());
  }

  void visit(Decl &D) {
    if (isa<LinkageSpecDecl, NamespaceDecl>(D))
      append_range(Work, cast<DeclContext>(D).decls());
    else if (auto *Variable = dyn_cast<VarDecl>(&D))
      visitVariable(*Variable);
    else if (auto *F = dyn_cast<FunctionDecl>(&D); F && F->getDefinition())
      visitFunction(*F->getDefinition());
  }

  void visitVariable(VarDecl &V) {
    if (V.isTemplated())
      return;
    if (V.isFileVarDecl())
      Types->addConversions(V.getInit());
    if (!V.hasLocalStorage() && hasAnnotation(V, SecretMark))
      Types->checkSecret(V);
    if (V.hasLocalStorage()
            ? V.getType()->isRecordType()
            : hasAnnotation(V, SecretMark) || hasAnnotation(V, SourceMark))
      note(V, TypeNote, Types->keyOf(V.getType()));
  }

  void visitFunction(FunctionDecl &F) {
    if (F.isTemplated() || !F.getBody() || !Seen.insert(&F).second)
      return;
    Types->addPrototype(F);
    Types->addConversions(F.getBody());
    if (hasAnnotation(F, EntryMark)) {
      note(F, TypeNote, Types->keyOf(F.getReturnType()));
      for (ParmVarDecl *P : F.parameters())
        note(*P, ParameterNote,
             Types->keyOf(P->getType()) + " " + P->getName());
    }
    // Constant evaluation and templates would look at the changed code.
    MayWrap = !F.isConstexpr() && !F.isTemplateInstantiation();
    Stmt *Body = F.getBody();
    walk(Body, false);
  }

  /// AddressOnly if S is an object that is not used as a whole.
  void walk(Stmt *&S, bool AddressOnly) {
    if (!S || isa<ConstantExpr, LambdaExpr>(S) || !Seen.insert(S).second)
      return;
    if (auto *Declarations = dyn_cast<DeclStmt>(S))
      return walkDeclarations(*Declarations);
    const auto *Unary = dyn_cast<UnaryOperator>(S);
    const bool TakesAddress = isa<MemberExpr, UnaryExprOrTypeTraitExpr>(S) ||
                              (Unary && Unary->getOpcode() == UO_AddrOf) ||
                              (AddressOnly && isa<ParenExpr>(S));
    for (Stmt *&Child : S->children())
      walk(Child, TakesAddress);

    if (auto *Member = dyn_cast<MemberExpr>(S))
      use(*Member->getMemberDecl());
    else if (auto *Name = dyn_cast<DeclRefExpr>(S))
      use(*Name->getDecl());
    else if (auto *Cast = dyn_cast<CastExpr>(S))
      noteConversion(*Cast);
    else if (auto *Call = dyn_cast<CallExpr>(S))
      noteCall(*Call);
    else if (auto *Element = dyn_cast<ArraySubscriptExpr>(S);
             Element && !AddressOnly)
      S = noteWhole(*Element, *Element->getBase());
    else if (Unary && Unary->getOpcode() == UO_Deref && !AddressOnly)
      S = noteWhole(*cast<Expr>(S), *Unary->getSubExpr());
  }

  void walkDeclarations(DeclStmt &S) {
    for (Decl *D : S.decls())
      if (auto *V = dyn_cast<VarDecl>(D)) {
        visitVariable(*V);
        if (V->hasLocalStorage() && V->hasInit() && !V->isConstexpr())
          walk(*V->getInitAddress(), false);
      }
  }

  void use(ValueDecl &D) {
    if (auto *Field = dyn_cast<FieldDecl>(&D);
        Field && Seen.insert(Field).second)
      note(*Field, FieldNote,
           Types->keyOf(*Field->getParent()) + " " +
               Twine(Field->getFieldIndex()));
    else if (isa<FunctionDecl>(D))
      Work.push_back(&D);
  }

  /// Clang takes the alignment of `&x` from x, and a call in between would
  /// make it assume that of Record.
  bool keepsAlignment(const Expr &Pointer, const RecordDecl &Record) {
    const Expr *Object = objectBehind(&Pointer);
    if (!Object)
      return true;
    const auto *Member = dyn_cast<MemberExpr>(Object);
    const auto *Field =
        Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
    return Field && Member->isArrow() && !Context->getFieldOffset(Field) &&
           Context->getDeclAlign(Field) >=
               Context->getASTRecordLayout(&Record).getAlignment();
  }

  bool canWrap(const Expr &Pointer, const RecordDecl *Record) {
    return MayWrap && Record && Pointer.getType()->isPointerType() &&
           !Pointer.isEvaluatable(*Context) && keepsAlignment(Pointer, *Record);
  }

  void noteConversion(CastExpr &Cast) {
    const RecordDecl *Record = recordBehind(Cast.getType());
    if (Cast.getCastKind() == CK_BitCast && canWrap(*Cast.getSubExpr(), Record))
      Cast.setSubExpr(annotated(*Cast.getSubExpr(), ConversionNote, *Record));
  }

  void noteCall(CallExpr &Call) {
    noteSize(Call);
    Expr &Callee = *Call.getCallee();
    // A cast at the call says nothing of how the pointer was made.
    if (MayWrap && Call.getStmtClass() == Stmt::CallExprClass &&
        !Call.getDirectCallee() && Callee.getType()->isFunctionPointerType() &&
        !isa<ExplicitCastExpr>(Callee.IgnoreParenImpCasts()) &&
        !Callee.isEvaluatable(*Context))
      Call.setCallee(annotated(
          Callee, CalleeNote + " " +
                      Types->prototypeKey(Callee.getType()->getPointeeType())));
  }

  void noteSize(CallExpr &Call) {
    const RecordDecl *Record = nullptr;
    for (const Expr *Argument : Call.arguments())
      if (const auto *Size =
              dyn_cast<UnaryExprOrTypeTraitExpr>(Argument->IgnoreParenCasts());
          Size && Size->getKind() == UETT_SizeOf)
        Record = Size->getTypeOfArgument()->getAsRecordDecl();
    for (unsigned At = 0; Record && At < Call.getNumArgs(); ++At)
      if (Expr &Argument = *Call.getArg(At);
          Argument.IgnoreParenImpCasts()->getType()->isVoidPointerType() &&
          !Argument.getType()->getPointeeType().isNull() &&
          !Argument.getType()->getPointeeType().hasAddressSpace() &&
          !objectBehind(&Argument) && canWrap(Argument, Record))
        Call.setArg(At,
                    annotated(Argument, SizeNote, *Record->getDefinition()));
  }

  /// Object is `*Pointer` or `Pointer[i]`.
  Expr *noteWhole(Expr &Object, const Expr &Pointer) {
    const RecordDecl *Record = recordBehind(Pointer.getType());
    if (objectBehind(&Pointer) || !canWrap(Pointer, Record))
      return &Object;
    auto Apply = [&](UnaryOperatorKind Operator, Expr *To, QualType T,
                     ExprValueKind Kind) {
      return UnaryOperator::Create(*Context, To, Operator, T, Kind, OK_Ordinary,
                                   Object.getExprLoc(), false, {});
    };
    Expr *Address = Apply(UO_AddrOf, &Object, Pointer.getType(), VK_PRValue);
    Expr *Whole = Apply(UO_Deref, annotated(*Address, WholeNote, *Record),
                        Object.getType(), VK_LValue);
    Seen.insert(Whole);
    return Whole;
  }

  Expr *zero() {
    return IntegerLiteral::Create(
        *Context, llvm::APInt(Context->getIntWidth(Context->IntTy), 0),
        Context->IntTy, {});
  }

  Expr *converted(Expr *E, QualType To, CastKind How) {
    return ImplicitCastExpr::Create(*Context, To, How, E, nullptr, VK_PRValue,
                                    {});
  }

  /// LLVM's own intrinsic, which is harmless if the pass never runs.
  FunctionDecl &intrinsic() {
    if (Intrinsic)
      return *Intrinsic;
    const QualType Pointer = Context->VoidPtrTy;
    const QualType Parameters[] = {Pointer, Pointer, Pointer, Context->IntTy,
                                   Pointer};
    DeclContext *Scope = Context->getTranslationUnitDecl();
    if (Context->getLangOpts().CPlusPlus)
      Scope = LinkageSpecDecl::Create(*Context, Scope, {}, {},
                                      LinkageSpecLanguageIDs::C, false);
    Intrinsic = FunctionDecl::Create(
        *Context, Scope, {}, {},
        &Context->Idents.get("llvm.ptr.annotation.p0.p0"),
        Context->getFunctionType(Pointer, Parameters, {}), nullptr, SC_Extern);
    SmallVector<ParmVarDecl *> Formals;
    for (const QualType T : Parameters)
      Formals.push_back(ParmVarDecl::Create(
          *Context, Intrinsic, {}, {}, nullptr, T, nullptr, SC_None, nullptr));
    Intrinsic->setParams(Formals);
    // With a side effect, __builtin_object_size would give up on the pointer.
    Intrinsic->addAttr(ConstAttr::CreateImplicit(*Context));
    Intrinsic->addAttr(NoThrowAttr::CreateImplicit(*Context));
    Intrinsic->addAttr(NoDebugAttr::CreateImplicit(*Context));
    return *Intrinsic;
  }

  Expr *annotated(Expr &Pointer, StringRef Kind, const RecordDecl &Record) {
    return annotated(Pointer, Kind + " " + Types->keyOf(Record));
  }

  Expr *annotated(Expr &Pointer, const Twine &Note) {
    const SourceLocation At = Pointer.getExprLoc();
    const QualType Void = Context->VoidPtrTy;
    const std::string Text = Note.str();
    Expr *Literal = StringLiteral::Create(
        *Context, Text, StringLiteralKind::Ordinary, false,
        Context->getStringLiteralArrayType(Context->CharTy, Text.size()), At);
    Literal =
        converted(Literal, Context->getArrayDecayedType(Literal->getType()),
                  CK_ArrayToPointerDecay);
    Expr *Null = converted(zero(), Void, CK_NullToPointer);
    FunctionDecl &F = intrinsic();
    Expr *Callee = DeclRefExpr::Create(*Context, {}, {}, &F, false, At,
                                       F.getType(), VK_LValue);
    Expr *Call = CallExpr::Create(
        *Context,
        converted(Callee, Context->getPointerType(F.getType()),
                  CK_FunctionToPointerDecay),
        {converted(&Pointer, Void, CK_BitCast),
         converted(Literal, Void, CK_BitCast), Null, zero(), Null},
        Void, VK_PRValue, At, {});
    return converted(Call, Pointer.getType(), CK_BitCast);
  }

  std::function<void(Decl *)> Emit;
  ASTContext *Context = nullptr;
  std::optional<TypeWriter> Types;
  SmallVector<Decl *> Work;
  llvm::DenseSet<const void *> Seen;
  FunctionDecl *Intrinsic = nullptr;
  bool MayWrap = false;
};

} // namespace

std::unique_ptr<ASTConsumer> createAnnotator(std::function<void(Decl *)> Emit) {
  return std::make_unique<Annotator>(std::move(Emit));
}

} // namespace maskpass
